//! Which selectors are valid: those that Chromium accepts, up to a size.

use std::borrow::Borrow;
use std::fmt;

use cssparser::{ParseError, Parser, ToCss, match_ignore_ascii_case, serialize_identifier};
use html5ever::{LocalName, Namespace};
use precomputed_hash::PrecomputedHash;
use selectors::parser::{self, Combinator, Component, ParseRelative, RelativeSelector, SelectorParseErrorKind};
use selectors::visitor::SelectorVisitor;

use super::SelectorError;
use super::state::State;

/// Matching recurses at each combinator and each nested list.
const MOST_COMPOUNDS: usize = 256;
const MOST_PARTS: usize = 2048;

/// Each `&` costs as much as the whole list that it stands for.
const LONGEST_NESTED: usize = 16 << 10;

const PSEUDO_ELEMENTS: &str = "backdrop checkmark column cue details-content file-selector-button first-letter \
    first-line grammar-error marker picker-icon placeholder scroll-marker scroll-marker-group search-text selection \
    spelling-error target-text view-transition";
const FUNCTIONAL_PSEUDO_ELEMENTS: &str = "cue highlight picker scroll-button view-transition-group \
    view-transition-image-pair view-transition-new view-transition-old";

pub(crate) type List = selectors::SelectorList<Types>;

/// One selector of a list.
pub(crate) type Complex = parser::Selector<Types>;

type Parsed<T> = Result<T, ParseError<SelectorParseErrorKind>>;

/// What a selector's meaning depends on.
#[derive(Clone, Copy, Default)]
pub(crate) struct Syntax<'a> {
    /// A sheet's `@namespace` rules. The default namespace has an empty prefix.
    pub namespaces: &'a [(Box<str>, Namespace)],
    /// What `&` stands for.
    pub parent: Option<&'a List>,
}

impl Syntax<'_> {
    pub fn parse(&self, source: &str, relative: ParseRelative) -> Result<List, SelectorError> {
        let list = Parser::new(source).parse_entirely(|input| List::parse(self, input, relative));
        let mut list = list.map_err(|_| SelectorError::Invalid)?;
        let is_modest = |list: &List| list.slice().iter().all(|complex| complex.visit(&mut Size::default()));
        if let Some(parent) = self.parent {
            if parent.len() > MOST_PARTS || source.len() > LONGEST_NESTED || !is_modest(&list) {
                return Err(SelectorError::TooLarge);
            }
            list = list.replace_parent_selector(parent);
        }
        if is_modest(&list) { Ok(list) } else { Err(SelectorError::TooLarge) }
    }

    fn namespace(&self, prefix: &str) -> Option<Namespace> {
        self.namespaces.iter().rfind(|(own, _)| &**own == prefix).map(|(_, namespace)| namespace.clone())
    }
}

impl<'i> parser::Parser<'i> for Syntax<'_> {
    type Impl = Types;
    type Error = SelectorParseErrorKind;

    fn parse_slotted(&self) -> bool {
        true
    }

    fn parse_part(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_parent_selector(&self) -> bool {
        true
    }

    fn parse_host(&self) -> bool {
        true
    }

    fn is_is_alias(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case("-webkit-any")
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Parsed<State> {
        State::named(name).ok_or_else(unsupported)
    }

    fn parse_non_ts_functional_pseudo_class(&self, name: &str, input: &mut Parser<'i>, _: bool) -> Parsed<State> {
        match_ignore_ascii_case! { name,
            "lang" => Ok(State::Language(input.expect_ident()?.as_ref().into())),
            "dir" => Ok(State::Direction(input.expect_ident()?.as_ref().into())),
            "state" => Ok(State::Custom(input.expect_ident()?.as_ref().into())),
            "host-context" | "active-view-transition-type" => skip_arguments(input).map(|()| State::Never),
            _ => Err(unsupported()),
        }
    }

    fn parse_pseudo_element(&self, name: &str) -> Parsed<PseudoElement> {
        match &*name.to_ascii_lowercase() {
            "before" | "after" => Ok(PseudoElement::Generated),
            name if name.starts_with("-webkit-") || is_listed(PSEUDO_ELEMENTS, name) => Ok(PseudoElement::Other),
            _ => Err(unsupported()),
        }
    }

    fn parse_functional_pseudo_element(&self, name: &str, input: &mut Parser<'i>) -> Parsed<PseudoElement> {
        skip_arguments(input)?;
        is_listed(FUNCTIONAL_PSEUDO_ELEMENTS, name).then_some(PseudoElement::Other).ok_or_else(unsupported)
    }

    fn default_namespace(&self) -> Option<Namespace> {
        self.namespace("")
    }

    fn namespace_for_prefix(&self, prefix: &Text) -> Option<Namespace> {
        self.namespace(&prefix.0)
    }
}

fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own.eq_ignore_ascii_case(name))
}

fn unsupported() -> ParseError<SelectorParseErrorKind> {
    ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement)
}

fn skip_arguments(input: &mut Parser) -> Parsed<()> {
    input.next()?;
    while input.next().is_ok() {}
    Ok(())
}

/// Counts a selector's parts, and gives up at the limits: nested `&` can double them at each level.
#[derive(Default)]
struct Size {
    compounds: usize,
    parts: usize,
}

impl SelectorVisitor for Size {
    type Impl = Types;

    fn visit_simple_selector(&mut self, _: &Component<Types>) -> bool {
        self.parts += 1;
        self.parts <= MOST_PARTS
    }

    fn visit_complex_selector(&mut self, combinator: Option<Combinator>) -> bool {
        self.compounds += usize::from(combinator.is_some());
        self.compounds <= MOST_COMPOUNDS
    }

    fn visit_relative_selector_list(&mut self, list: &[RelativeSelector<Types>]) -> bool {
        list.iter().all(|relative| relative.selector.visit(self))
    }
}

/// The types that selectors are made of.
#[derive(Clone, Debug)]
pub(crate) struct Types;

impl parser::SelectorImpl for Types {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Text;
    type Identifier = Text;
    type LocalName = Name;
    type NamespaceUrl = Namespace;
    type NamespacePrefix = Text;
    type BorrowedNamespaceUrl = Namespace;
    type BorrowedLocalName = LocalName;
    type NonTSPseudoClass = State;
    type PseudoElement = PseudoElement;
}

/// A class, an id or a value. Interning them would cost more than comparing them does.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Text(pub Box<str>);

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text(text.into())
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl PrecomputedHash for Text {
    /// Only ever looked up in empty filters.
    fn precomputed_hash(&self) -> u32 {
        self.0.len() as u32
    }
}

impl ToCss for Text {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        serialize_identifier(&self.0, out)
    }
}

/// The name of an element or attribute.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Name(pub LocalName);

impl From<&str> for Name {
    fn from(name: &str) -> Name {
        Name(name.into())
    }
}

impl Borrow<LocalName> for Name {
    fn borrow(&self) -> &LocalName {
        &self.0
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        self.0.precomputed_hash()
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        serialize_identifier(&self.0, out)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum PseudoElement {
    /// `::before` or `::after`.
    Generated,
    Other,
}

impl parser::PseudoElement for PseudoElement {
    fn accepts_state_pseudo_classes(&self) -> bool {
        *self == PseudoElement::Other
    }

    fn valid_after_slotted(&self) -> bool {
        true
    }

    fn valid_after_before_or_after(&self) -> bool {
        *self == PseudoElement::Other
    }

    fn is_before_or_after(&self) -> bool {
        *self == PseudoElement::Generated
    }
}

// The traits ask for these, but no selector is ever written out.
impl ToCss for PseudoElement {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        Err(fmt::Error)
    }
}

impl ToCss for State {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        Err(fmt::Error)
    }
}

impl parser::NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        matches!(
            self,
            State::Never | State::Hover | State::Focus | State::FocusWithin | State::Enabled | State::Disabled
        )
    }
}

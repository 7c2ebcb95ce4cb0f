//! Reads a sheet's rules in one pass, and keeps those that apply on a screen and set a property that matters.

use std::sync::OnceLock;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, Parser, ParserState, QualifiedRuleParser, RuleBodyItemParser,
    RuleBodyParser, StyleSheetParser, Token, match_ignore_ascii_case,
};
use url::Url;

use super::condition::Viewport;
use super::keys::{self, KeyList, Keys};
use super::sheet::{Prelude, Rule};
use super::{Block, Entry, Grammar, Layer, Motion, Parsed, Property, Sheet, Value, condition, invalid, keyword, rest};

/// No real sheet has more, and each costs a request or a search.
const MOST_IMPORTS: usize = 256;
const MOST_NAMESPACES: usize = 16;

pub fn read(css: &str, url: &Url, viewport: Viewport, is_whole: bool) -> Sheet {
    let mut reader = Reader {
        sheet: Sheet { is_whole, ..Sheet::default() },
        url,
        viewport,
        entries_left: css.len(),
        style: None,
        layer: None,
        run_start: None,
        run_paints: false,
        is_begun: false,
    };
    StyleSheetParser::new(&mut Parser::new(css), &mut reader).for_each(drop);
    reader.sheet
}

struct Reader<'a> {
    sheet: Sheet,
    url: &'a Url,
    viewport: Viewport,
    /// Each run is filed under every selector of its rule, which nesting could make quadratic.
    entries_left: usize,
    /// The innermost style rule that is open.
    style: Option<StyleRule>,
    layer: Option<u32>,
    /// Where the declarations that are not filed yet begin in the sheet's text.
    run_start: Option<usize>,
    run_paints: bool,
    /// Whether there has been a rule after which `@import` is not allowed.
    is_begun: bool,
}

struct StyleRule {
    prelude: u32,
    keys: KeyList,
}

enum AtRule<'i> {
    /// A condition that holds.
    Group,
    Layers(Vec<Vec<CowRcStr<'i>>>),
    Scope(&'i str, KeyList),
    Keyframes(u32),
    /// It has had its effect.
    Done,
}

impl Reader<'_> {
    fn read_body(&mut self, input: &mut Parser) {
        RuleBodyParser::new(input, self).for_each(drop);
        self.end_run();
    }

    fn read_style_rule(&mut self, selectors: &str, keys: KeyList, input: &mut Parser) {
        self.end_run();
        let sheet = &mut self.sheet;
        let (start, prelude, rule_count) = (sheet.text.len(), sheet.preludes.len(), sheet.rules.len());
        sheet.text.push_str(selectors);
        let parent = self.style.as_ref().map(|parent| parent.prelude);
        sheet.preludes.push(Prelude { text: start..sheet.text.len(), parent, parsed: OnceLock::new() });
        let outer = self.style.replace(StyleRule { prelude: prelude as u32, keys });
        self.read_body(input);
        self.style = outer;
        if self.sheet.rules.len() == rule_count {
            self.sheet.text.truncate(start);
            self.sheet.preludes.truncate(prelude);
        }
    }

    /// Files the declarations that have been read since the last call.
    fn end_run(&mut self) {
        self.is_begun = true;
        let (Some(style), sheet) = (&self.style, &mut self.sheet) else { return };
        let (start, paints) = (self.run_start.take(), std::mem::take(&mut self.run_paints) || sheet.is_whole);
        let Some(start) = start else { return };
        let (rule, layer, before) = (sheet.rules.len() as u32, self.layer, sheet.entries.len());
        if let Some(left) = self.entries_left.checked_sub(style.keys.len()) {
            self.entries_left = left;
            // All that matters about generated boxes is whether they paint behind text.
            let matters = |keys: &Keys| !keys.never_matches && (paints || !keys.is_for_generated);
            for (keys, place_in_list) in style.keys.iter().zip(0..).filter(|(keys, _)| matters(keys)) {
                let (subject, ancestors) = (keys.subject(), keys.ancestors);
                sheet.entries.push(Entry { subject, ancestors, rule, layer, place_in_list, is_after: keys.is_after });
            }
        } else {
            sheet.is_cut = true;
        }
        if sheet.entries.len() == before {
            return sheet.text.truncate(start);
        }
        sheet.rules.push(Rule { prelude: style.prelude, text: start..sheet.text.len(), parsed: OnceLock::new() });
    }

    /// Declares `a.b` inside the current layer. No names make an anonymous layer.
    fn declare_layer(&mut self, names: &[CowRcStr]) -> Option<u32> {
        let names = names.iter().map(|name| Some(name.as_ref().into())).chain(names.is_empty().then_some(None));
        names.fold(self.layer, |parent, name| {
            self.sheet.layers.push(Layer { parent, name });
            Some(self.sheet.layers.len() as u32 - 1)
        })
    }

    fn read_import(&mut self, input: &mut Parser) -> Parsed<()> {
        let address = input.expect_url_or_string()?;
        let layer = input.try_parse(|input| keyword(input, "layer").map(|_| Vec::new()));
        let layer = layer.or_else(|_| input.try_parse(|input| argument_of("layer", input, layer_name)));
        let support = input.try_parse(|input| argument_of("supports", input, |input| Ok(condition::supported(input))));
        if support != Ok(false)
            && condition::media(input, self.viewport)
            && self.sheet.imports.len() < MOST_IMPORTS
            && let Ok(url) = self.url.join(&address)
        {
            let layer = layer.ok().and_then(|names| self.declare_layer(&names));
            self.sheet.imports.push(url);
            self.sheet.import_layers.push((layer, self.sheet.layers.len()));
        }
        Ok(())
    }

    fn read_namespace(&mut self, input: &mut Parser) -> Parsed<()> {
        let prefix = input.try_parse(Parser::expect_ident_cloned).unwrap_or_default();
        let namespace = input.expect_url_or_string()?;
        self.sheet.namespaces.push((prefix.as_ref().into(), namespace.as_ref().into()));
        Ok(())
    }

    fn read_selectors<'i>(&self, input: &mut Parser<'i>) -> (&'i str, KeyList) {
        let start = input.position();
        let keys = keys::scan(input, self.style.as_ref().map_or(&[], |parent| &parent.keys));
        (input.slice_from(start), keys)
    }
}

impl<'i> QualifiedRuleParser<'i> for Reader<'_> {
    type Prelude = (&'i str, KeyList);
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<Self::Prelude> {
        Ok(self.read_selectors(input))
    }

    fn parse_block(&mut self, (text, keys): Self::Prelude, _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        self.read_style_rule(text, keys, input);
        Ok(())
    }
}

impl<'i> DeclarationParser<'i> for Reader<'_> {
    type Declaration = ();
    type Error = ();

    fn parse_value(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>, start: &ParserState) -> Parsed<()> {
        let is_custom = name.starts_with("--");
        while let Ok(token) = input.next_including_whitespace_and_comments() {
            // Then this is a nested rule such as `a:hover {}`.
            if matches!(token, Token::CurlyBracketBlock) && !is_custom {
                return invalid();
            }
        }
        if is_custom || self.sheet.is_whole || Grammar::of(&name).is_some() {
            self.run_start.get_or_insert(self.sheet.text.len());
            self.sheet.has_motion |= self.sheet.is_whole && (name.contains("transition") || name.contains("animation"));
            self.run_paints |= name.starts_with("background");
            self.sheet.text.extend([input.slice_from(start.position()), ";"]);
        }
        Ok(())
    }
}

impl<'i> AtRuleParser<'i> for Reader<'_> {
    type Prelude = AtRule<'i>;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<AtRule<'i>> {
        let group = |holds| if holds { Ok(AtRule::Group) } else { invalid() };
        match_ignore_ascii_case! { &name,
            "media" => group(condition::media(input, self.viewport)),
            "supports" => group(condition::supported(input)),
            "container" => group(condition::container(input, self.viewport)),
            "layer" => match input.is_exhausted() {
                true => Ok(AtRule::Layers(vec![Vec::new()])),
                false => input.parse_comma_separated(layer_name).map(AtRule::Layers),
            },
            "scope" => {
                // Read as a rule with the others nested in it. Its lower bound is ignored.
                input.expect_parenthesis_block()?;
                let (text, keys) = input.parse_nested_block(|input| Parsed::Ok(self.read_selectors(input)))?;
                rest(input);
                Ok(AtRule::Scope(text, keys))
            },
            "keyframes" | "-webkit-keyframes" => {
                Ok(AtRule::Keyframes(keys::animation(input.expect_ident_or_string()?)))
            },
            "import" if !self.is_begun => self.read_import(input).map(|()| AtRule::Done),
            "namespace" if !self.is_begun && self.sheet.namespaces.len() < MOST_NAMESPACES => {
                self.read_namespace(input).map(|()| AtRule::Done)
            },
            _ => invalid(),
        }
    }

    fn rule_without_block(&mut self, rule: AtRule<'i>, _: &ParserState) -> Result<(), ()> {
        if let AtRule::Layers(layers) = rule {
            layers.iter().for_each(|names| _ = self.declare_layer(names));
        }
        Ok(())
    }

    fn parse_block(&mut self, rule: AtRule<'i>, _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        self.end_run();
        match rule {
            AtRule::Group => self.read_body(input),
            AtRule::Layers(layers) if layers.len() == 1 => {
                let outer = self.layer;
                self.layer = self.declare_layer(&layers[0]);
                self.read_body(input);
                self.layer = outer;
            }
            AtRule::Scope(text, keys) => self.read_style_rule(text, keys, input),
            AtRule::Keyframes(name) => self.sheet.animations.push((name, keyframes(input))),
            AtRule::Layers(_) | AtRule::Done => {}
        }
        Ok(())
    }
}

impl<'i> RuleBodyItemParser<'i, (), ()> for Reader<'_> {
    fn parse_declarations(&self) -> bool {
        self.style.is_some()
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}

fn argument_of<'i, T>(
    function: &str,
    input: &mut Parser<'i>,
    parse: impl FnOnce(&mut Parser<'i>) -> Parsed<T>,
) -> Parsed<T> {
    input.expect_function_matching(function)?;
    input.parse_nested_block(parse)
}

fn layer_name<'i>(input: &mut Parser<'i>) -> Parsed<Vec<CowRcStr<'i>>> {
    let mut names = vec![input.expect_ident_cloned()?];
    while input.try_parse(|input| input.expect_delim('.')).is_ok() {
        names.push(input.expect_ident_cloned()?);
    }
    Ok(names)
}

/// What the frames after the first do.
fn keyframes(input: &mut Parser) -> Motion {
    let (mut motion, mut is_later) = (Motion::default(), false);
    while let Ok(token) = input.next() {
        match token {
            Token::Ident(name) => is_later |= name.eq_ignore_ascii_case("to"),
            Token::Percentage { unit_value, .. } => is_later |= *unit_value > 0.0,
            Token::CurlyBracketBlock if std::mem::take(&mut is_later) => {
                let frame = input.parse_nested_block(|input| Parsed::Ok(Block::parse(rest(input), false)));
                for declaration in frame.unwrap_or_default().declarations {
                    match (declaration.property, declaration.value) {
                        (Property::Opacity, Value::Number(..=0.0)) => {}
                        (Property::Opacity, _) | (Property::Visibility, Value::Keyword("visible")) => {
                            motion.fades_in = true;
                        }
                        (Property::Visibility | Property::Color | Property::BackgroundColor, _) => {}
                        _ => motion.moves = true,
                    }
                }
            }
            _ => {}
        }
    }
    motion
}

//! Tokens to an expression. Chains of operators and steps stay flat, so only brackets make it deep.

use html5ever::Namespace;

use super::XPathError;
use super::axes::Axis;
use super::functions::Function;
use super::tokens::Token;

const DEEPEST: usize = 48;

/// By precedence, loosest first.
const OPERATORS: &[&[&str]] =
    &[&["or"], &["and"], &["=", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "div", "mod"]];

type Parsed<T> = Result<T, XPathError>;

pub(super) enum Expression {
    Literal(String),
    Number(f64),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
    /// A number times 1 or -1.
    Signed(f64, Box<Expression>),
    Union(Vec<Expression>),
    Call(Function, Vec<Expression>),
    Filter(Box<Expression>, Vec<Expression>),
    Path(Box<Expression>, Vec<Step>),
    Root,
    Context,
}

pub(super) struct Step {
    pub axis: Axis,
    pub test: Test,
    pub predicates: Vec<Expression>,
}

pub(super) enum Test {
    Node,
    Text,
    Comment,
    Instruction(Option<String>),
    /// The namespace of its prefix, and the local name unless that is `*`.
    Name(Option<Namespace>, Option<String>),
}

impl Step {
    fn along(axis: Axis) -> Step {
        Step { axis, test: Test::Node, predicates: Vec::new() }
    }
}

pub(super) fn parse(tokens: &[Token], resolve: &mut dyn FnMut(&str) -> Option<Namespace>) -> Parsed<Expression> {
    let mut parser = Parser { tokens, resolve, depth: 0 };
    let expression = parser.expression()?;
    if parser.tokens.is_empty() { Ok(expression) } else { Err(XPathError::Invalid) }
}

struct Parser<'a, 'r> {
    tokens: &'a [Token<'a>],
    resolve: &'r mut dyn FnMut(&str) -> Option<Namespace>,
    depth: usize,
}

fn is_node_type(name: &str) -> bool {
    matches!(name, "node" | "text" | "comment" | "processing-instruction")
}

impl<'a> Parser<'a, '_> {
    fn next(&mut self) -> Parsed<Token<'a>> {
        self.tokens.split_off_first().copied().ok_or(XPathError::Invalid)
    }

    /// Takes a symbol, or the name of an operator, if it comes next.
    fn takes(&mut self, wanted: &str) -> bool {
        let is_next = matches!(self.tokens, [Token::Symbol(own) | Token::Name(own), ..] if *own == wanted);
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.takes(symbol) { Ok(()) } else { Err(XPathError::Invalid) }
    }

    fn expression(&mut self) -> Parsed<Expression> {
        if self.depth == DEEPEST {
            return Err(XPathError::Invalid);
        }
        self.depth += 1;
        let expression = self.chain(OPERATORS);
        self.depth -= 1;
        expression
    }

    fn chain(&mut self, levels: &[&[&'static str]]) -> Parsed<Expression> {
        let Some((operators, tighter)) = levels.split_first() else { return self.signed() };
        let (first, mut rest) = (self.chain(tighter)?, Vec::new());
        while let Some(operator) = operators.iter().find(|operator| self.takes(operator)) {
            rest.push((*operator, self.chain(tighter)?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(first.into(), rest) })
    }

    fn signed(&mut self) -> Parsed<Expression> {
        let mut sign = None;
        while self.takes("-") {
            sign = Some(-sign.unwrap_or(1.0));
        }
        let mut paths = vec![self.path()?];
        while self.takes("|") {
            paths.push(self.path()?);
        }
        let union = if paths.len() == 1 { paths.remove(0) } else { Expression::Union(paths) };
        Ok(match sign {
            Some(sign) => Expression::Signed(sign, union.into()),
            None => union,
        })
    }

    fn path(&mut self) -> Parsed<Expression> {
        let mut steps = Vec::new();
        let start = match self.tokens {
            [Token::Symbol("//"), ..]
            | [Token::Symbol("/"), Token::Name(_) | Token::Symbol("." | ".." | "@" | "*"), ..] => Expression::Root,
            [Token::Symbol("/"), ..] => return self.next().map(|_| Expression::Root),
            [Token::Name(name), Token::Symbol("("), ..] if !is_node_type(name) => self.filter()?,
            [Token::Literal(_) | Token::Number(_) | Token::Symbol("("), ..] => self.filter()?,
            _ => {
                steps.push(self.step()?);
                Expression::Context
            }
        };
        loop {
            if self.takes("//") {
                steps.push(Step::along(Axis::DescendantOrSelf));
            } else if !self.takes("/") {
                return Ok(if steps.is_empty() { start } else { Expression::Path(start.into(), steps) });
            }
            steps.push(self.step()?);
        }
    }

    fn filter(&mut self) -> Parsed<Expression> {
        let primary = match self.next()? {
            Token::Literal(text) => Expression::Literal(text.to_owned()),
            Token::Number(number) => Expression::Number(number),
            Token::Name(name) => self.call(name)?,
            Token::Symbol(_) => self.expression().and_then(|inner| self.expect(")").map(|()| inner))?,
        };
        let predicates = self.predicates()?;
        Ok(if predicates.is_empty() { primary } else { Expression::Filter(primary.into(), predicates) })
    }

    fn call(&mut self, name: &str) -> Parsed<Expression> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.takes(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(Expression::Call(Function::named(name, arguments.len()).ok_or(XPathError::Invalid)?, arguments))
    }

    fn predicates(&mut self) -> Parsed<Vec<Expression>> {
        let mut predicates = Vec::new();
        while self.takes("[") {
            predicates.push(self.expression()?);
            self.expect("]")?;
        }
        Ok(predicates)
    }

    fn step(&mut self) -> Parsed<Step> {
        let (axis, length) = match self.tokens {
            [Token::Symbol("."), ..] => return self.next().map(|_| Step::along(Axis::Itself)),
            [Token::Symbol(".."), ..] => return self.next().map(|_| Step::along(Axis::Parent)),
            [Token::Symbol("@"), ..] => (Axis::Attribute, 1),
            [Token::Name(name), Token::Symbol("::"), ..] => (Axis::named(name).ok_or(XPathError::Invalid)?, 2),
            _ => (Axis::Child, 0),
        };
        self.tokens = &self.tokens[length..];
        Ok(Step { axis, test: self.test()?, predicates: self.predicates()? })
    }

    fn test(&mut self) -> Parsed<Test> {
        let name = match self.next()? {
            Token::Symbol(name @ "*") | Token::Name(name) => name,
            _ => return Err(XPathError::Invalid),
        };
        if is_node_type(name) && self.takes("(") {
            let test = match (name, self.tokens) {
                ("node", _) => Test::Node,
                ("text", _) => Test::Text,
                ("comment", _) => Test::Comment,
                (_, [Token::Literal(target), ..]) => {
                    self.next().map(|_| Test::Instruction(Some((*target).to_owned())))?
                }
                _ => Test::Instruction(None),
            };
            return self.expect(")").map(|()| test);
        }
        let (prefix, local) = name.split_once(':').map_or((None, name), |(prefix, local)| (Some(prefix), local));
        let namespace = prefix.map(|prefix| (self.resolve)(prefix).ok_or(XPathError::UnknownPrefix)).transpose()?;
        Ok(Test::Name(namespace, (local != "*").then(|| local.to_owned())))
    }
}

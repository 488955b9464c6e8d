//! Reads an expression by recursive descent, one function for each level of binding.

use std::iter::Peekable;
use std::vec;

use serde_json::Value;

use super::lex::{self, SyntaxError, Token, fail};
use super::{Expr, Relation, Root, Selector};
use crate::code::Code;
use crate::diagnostic::{Diagnostics, Span};
use crate::suggest::{choose, quoted};

pub(super) const MAX_NESTING: usize = 64;

const RELATIONS: [(&str, Relation); 7] = [
    ("==", Relation::Equal),
    ("!=", Relation::NotEqual),
    ("<", Relation::Less),
    ("<=", Relation::LessOrEqual),
    (">", Relation::Greater),
    (">=", Relation::GreaterOrEqual),
    ("in", Relation::In),
];

const FUNCTIONS: &str = "use `size(x)`, `has(x)`, `.size()`, `.contains(s)`, `.startsWith(s)` or \
                         `.endsWith(s)`; for more, use `nika:jq`";
const GRAMMAR: &str =
    "write a name, a literal, a comparison, or conditions joined by `&&` and `||`";

type Parsed<T = Expr> = Result<T, SyntaxError>;

/// `text` is what stands between `${{` and `}}`, at `span`.
pub(super) fn parse(text: &str, span: Span, found: &mut Diagnostics) -> Expr {
    let parsed = lex::tokens(text).and_then(|tokens| {
        let mut parser = Parser { tokens: tokens.into_iter().peekable(), depth: 0, span, found };
        let expr = parser.conditional()?;
        parser.tokens.next().map_or(Ok(expr), |extra| unexpected(Some(extra), "the end"))
    });
    parsed.unwrap_or_else(|SyntaxError { message, remedy }| {
        found.report(Code::BAD_EXPRESSION, span, message, remedy);
        Expr::Invalid
    })
}

struct Parser<'a, 'd> {
    tokens: Peekable<vec::IntoIter<Token<'a>>>,
    depth: usize,
    span: Span,
    found: &'d mut Diagnostics,
}

impl Parser<'_, '_> {
    fn conditional(&mut self) -> Parsed {
        let condition =
            self.chain("||", Expr::Or, |or| or.chain("&&", Expr::And, Self::relation))?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.until(":")?;
        let otherwise = self.nested(Self::conditional)?;
        Ok(Expr::Conditional(condition.into(), then.into(), otherwise.into()))
    }

    fn chain(
        &mut self,
        operator: &str,
        join: fn(Vec<Expr>) -> Expr,
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let first = operand(self)?;
        if !self.eat(operator) {
            return Ok(first);
        }
        let mut operands = vec![first, operand(self)?];
        while self.eat(operator) {
            operands.push(operand(self)?);
        }
        Ok(join(operands))
    }

    fn relation(&mut self) -> Parsed {
        let left = self.negation()?;
        let Some(relation) = self.eat_relation() else { return Ok(left) };
        let right = self.negation()?;
        match self.eat_relation() {
            None => Ok(Expr::Relation(left.into(), relation, right.into())),
            Some(_) => {
                fail("comparisons cannot be chained", "join them with `&&`, or add parentheses")
            }
        }
    }

    fn negation(&mut self) -> Parsed {
        if self.eat("!") {
            return Ok(Expr::Not(self.nested(Self::negation)?.into()));
        }
        let mut expr = self.primary()?;
        while let Some(selector) = self.selector()? {
            expr = select(expr, selector);
        }
        Ok(expr)
    }

    fn selector(&mut self) -> Parsed<Option<Selector>> {
        if self.eat("[") {
            return Ok(Some(match self.until("]")? {
                Expr::Literal(Value::String(name)) => Selector::Member(name),
                index => Selector::Index(index),
            }));
        }
        if !self.eat(".") {
            return Ok(None);
        }
        let name = match self.tokens.next() {
            Some(Token::Name(name)) => name,
            other => return unexpected(other, "a name after `.`"),
        };
        if !self.eat("(") {
            return Ok(Some(Selector::Member(name.to_owned())));
        }
        Ok(Some(match name {
            "size" => self.expect(")").map(|()| Selector::Size)?,
            "contains" => Selector::Contains(self.until(")")?),
            "startsWith" => Selector::StartsWith(self.until(")")?),
            "endsWith" => Selector::EndsWith(self.until(")")?),
            _ => return fail(format!("there is no method {}", quoted(name)), FUNCTIONS),
        }))
    }

    fn primary(&mut self) -> Parsed {
        match self.tokens.next() {
            Some(Token::Literal(value)) => Ok(Expr::Literal(value)),
            Some(Token::Symbol("(")) => self.until(")"),
            Some(Token::Symbol("[")) => self.list(),
            Some(Token::Name(name)) if self.eat("(") => match name {
                "size" => Ok(select(self.until(")")?, Selector::Size)),
                "has" => Ok(Expr::Has(self.until(")")?.into())),
                _ => fail(format!("there is no function {}", quoted(name)), FUNCTIONS),
            },
            Some(Token::Name(name)) => Ok(self.root(name)),
            other => unexpected(other, "a value"),
        }
    }

    fn list(&mut self) -> Parsed {
        let mut items = Vec::new();
        while !self.eat("]") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.nested(Self::conditional)?);
        }
        Ok(Expr::List(items))
    }

    /// An unknown root is reported at once, and does not hide what follows it.
    fn root(&mut self, name: &str) -> Expr {
        if let Some(root) = Root::ALL.into_iter().find(|root| root.as_str() == name) {
            return Expr::Path(root, Vec::new());
        }
        let (code, remedy) = match name {
            "vars" => (Code::RETIRED_VARS, "declare it under `inputs:` or `const:`".to_owned()),
            "env" => (Code::RETIRED_ENV, "declare it under `inputs:` or `secrets:`".to_owned()),
            "run" => {
                (Code::UNKNOWN_ROOT, "pass it as an input: Onceward has no schedules".to_owned())
            }
            _ => (Code::UNKNOWN_ROOT, choose(name, &Root::ALL.map(Root::as_str))),
        };
        let message = format!("an expression cannot read {}", quoted(name));
        for code in [code, Code::UNDECLARED] {
            self.found.report(code, self.span, &message, &remedy);
        }
        Expr::Invalid
    }

    /// A whole expression, and then `closer`.
    fn until(&mut self, closer: &str) -> Parsed {
        let inner = self.nested(Self::conditional)?;
        self.expect(closer).map(|()| inner)
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_NESTING {
            let message = format!("the expression is nested more than {MAX_NESTING} deep");
            return fail(message, "split it over several tasks, or use `nika:jq`");
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.tokens.next_if(|token| matches!(token, Token::Symbol(own) if *own == symbol)).is_some()
    }

    fn eat_relation(&mut self) -> Option<Relation> {
        RELATIONS.into_iter().find(|(symbol, _)| self.eat(symbol)).map(|(_, relation)| relation)
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { unexpected(self.tokens.next(), &quoted(symbol)) }
    }
}

fn select(mut base: Expr, selector: Selector) -> Expr {
    match &mut base {
        Expr::Path(_, selectors) | Expr::Select(_, selectors) => selectors.push(selector),
        Expr::Invalid => {}
        _ => return Expr::Select(base.into(), vec![selector]),
    }
    base
}

fn unexpected<T>(token: Option<Token<'_>>, expected: &str) -> Parsed<T> {
    let seen = match token {
        None => "the end".to_owned(),
        Some(Token::Name(text) | Token::Symbol(text)) => quoted(text),
        Some(Token::Literal(value)) => quoted(&value.to_string()),
    };
    fail(format!("the expression has {seen} where it needs {expected}"), GRAMMAR)
}

//! The W3C `traceparent` header. It is carried for observability, and decides nothing.

use std::fmt;

use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traceparent {
    trace: u128,
    span: u64,
    flags: u8,
}

impl Traceparent {
    const SAMPLED: u8 = 1;

    /// `None` for a header that the standard says to ignore.
    pub fn parse(header: &str) -> Option<Self> {
        let mut fields = header.trim().split('-');
        let mut next = |digits: usize| {
            let is_hex = |byte: u8| byte.is_ascii_digit() || (b'a'..=b'f').contains(&byte);
            let field = fields.next().filter(|it| it.len() == digits && it.bytes().all(is_hex))?;
            u128::from_str_radix(field, 16).ok()
        };
        let (version, trace, span, flags) = (next(2)?, next(32)?, next(16)?, next(2)?);
        // A later version may add fields.
        let is_whole = version != 0xff && (version != 0 || fields.next().is_none());
        let (span, flags) = (span.try_into().ok()?, flags.try_into().ok()?);
        (is_whole && trace != 0 && span != 0).then_some(Self { trace, span, flags })
    }

    /// The hop that `invocation` makes: within `outer`, or else at the start of `trace`.
    pub(super) fn of_hop(outer: Option<Self>, trace: Uuid, invocation: Uuid) -> Self {
        let (trace, flags) =
            outer.map_or((trace.as_u128(), Self::SAMPLED), |it| (it.trace, it.flags));
        Self { trace, span: invocation.as_u64_pair().1, flags }
    }
}

impl fmt::Display for Traceparent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "00-{:032x}-{:016x}-{:02x}", self.trace, self.span, self.flags)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_header_is_read() {
        let good = "00-000000000000000000000000000000ab-00000000000000cd-01";
        assert_eq!(Traceparent::parse(good).unwrap().to_string(), good);
        let later = format!("{}-more", good.replacen("00", "01", 1));
        assert_eq!(Traceparent::parse(&later), Traceparent::parse(good));
        for (part, flaw) in [
            ("00-", "ff-"),
            ("ab", "00"),
            ("cd", "00"),
            ("ab", "AB"),
            ("-01", "-01-x"),
            ("-01", "-+1"),
        ] {
            assert_eq!(Traceparent::parse(&good.replacen(part, flaw, 1)), None, "{flaw}");
        }
    }
}

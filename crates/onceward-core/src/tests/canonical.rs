//! Digests, against an independent implementation of RFC 8785.

use proptest::prelude::*;
use serde_json::Value;

use super::seeded;
use crate::Digest;

fn any_json() -> impl Strategy<Value = Value> {
    // Escapes, and characters that sort otherwise in UTF-16 than in UTF-8.
    let text = || "[a-c\"\\\\/\\x00\\x08\\n\\x1f\\x7fé\u{2028}\u{fb33}\u{1f600}]{0,3}";
    let edge =
        (-2..=2_i64, any::<bool>()).prop_map(|(by, up)| ((1 << 53) + by) * if up { 1 } else { -1 });
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i16>().prop_map(Value::from),
        any::<i16>().prop_map(|whole| f64::from(whole).into()),
        any::<u64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        edge.prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 48, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

#[test]
fn a_digest_has_one_spelling() {
    let digits = "ab".repeat(32);
    assert!(format!("sha256:{digits}").parse::<Digest>().is_ok());
    for other in [format!("0x{digits}"), digits.replacen("ab", "0x", 1), digits.to_uppercase()] {
        assert!(format!("sha256:{other}").parse::<Digest>().is_err(), "{other}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_digest_is_of_the_canonical_form(value in any_json()) {
        let canonical = serde_json_canonicalizer::to_string(&value).unwrap();
        prop_assert_eq!(Digest::of("domain", &value), Digest::of_bytes(format!("domain\n{canonical}")));
    }
}

//! Matching a pattern against a sequence, in time bounded by the product of their lengths.

/// One element of a pattern over items of type `T`.
pub(super) trait Element<T> {
    /// Whether it stands for any number of items, and not exactly one.
    fn repeats(&self) -> bool;
    fn takes(&self, item: &T) -> bool;
}

pub(super) fn matches<T>(pattern: &[impl Element<T>], items: impl IntoIterator<Item = T>) -> bool {
    places(pattern, items).pop() == Some(true)
}

/// Whether `items` and at least one more could match.
pub(super) fn continues<T>(
    pattern: &[impl Element<T>],
    items: impl IntoIterator<Item = T>,
) -> bool {
    places(pattern, items).into_iter().take(pattern.len()).any(|reached| reached)
}

/// The places that `items` can lead to: a flag for the place before each element, and one for the
/// end. All are followed at once, so nothing is ever tried twice.
fn places<T>(pattern: &[impl Element<T>], items: impl IntoIterator<Item = T>) -> Vec<bool> {
    let skippable = pattern.iter().take_while(|element| element.repeats()).count();
    let mut reached: Vec<_> = (0..=pattern.len()).map(|place| place <= skippable).collect();
    for item in items {
        // Whether the element before this place hands on to it.
        let mut arrives = false;
        for (index, place) in reached.iter_mut().enumerate() {
            let element = pattern.get(index);
            let takes = *place && element.is_some_and(|element| element.takes(&item));
            let repeats = element.is_some_and(|element| element.repeats());
            *place = arrives || (takes && repeats);
            arrives = if repeats { *place } else { takes };
        }
        if !reached.contains(&true) {
            break;
        }
    }
    reached
}

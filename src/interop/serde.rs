//! Lossless serialisation: a decimal string in text formats, and a tuple of the words in binary ones.
//!
//! Users store both forms, so neither may change.

use crate::scalar::{MultiWord, Word};
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

impl<T: Word + Serialize, const K: usize> Serialize for MultiWord<T, K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return serializer.collect_str(&format_args!("{self:?}"));
        }
        let mut words = serializer.serialize_tuple(K)?;
        self.words().iter().try_for_each(|word| words.serialize_element(word))?;
        words.end()
    }
}

impl<'de, T: Word + Deserialize<'de>, const K: usize> Deserialize<'de> for MultiWord<T, K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let visitor = NumberVisitor(PhantomData);
        if is_serde_buffer::<D>() {
            deserializer.deserialize_any(visitor)
        } else if deserializer.is_human_readable() {
            deserializer.deserialize_str(visitor)
        } else {
            deserializer.deserialize_tuple(K, visitor)
        }
    }
}

/// Whether `D` replays what serde has buffered for `flatten`, `tag` or `untagged`.
///
/// That buffer claims to be human-readable whatever the format was, so it may hold either form. Its
/// type is private, and only its name tells it apart. No one request suits every format instead:
/// asked for any value, CSV rounds the digits to `f64`, and asked for bytes, YAML refuses.
fn is_serde_buffer<D>() -> bool {
    std::any::type_name::<D>().starts_with("serde::")
}

struct NumberVisitor<T, const K: usize>(PhantomData<T>);

/// Bare numbers are refused: the format would already have rounded them to `f64`.
impl<'de, T: Word + Deserialize<'de>, const K: usize> Visitor<'de> for NumberVisitor<T, K> {
    type Value = MultiWord<T, K>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a decimal number in a string, or {K} words")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let mut words = [T::ZERO; K];
        for (index, word) in words.iter_mut().enumerate() {
            *word = sequence.next_element()?.ok_or_else(|| Error::invalid_length(index, &self))?;
        }
        match sequence.size_hint() {
            Some(more @ 1..) => Err(Error::invalid_length(K + more, &self)),
            _ => Ok(MultiWord::from_words(words)),
        }
    }
}

//! A definition that, if built in, is decoded when first used.
//!
//! A run uses few of its CPU's events and metrics. Decoding and freeing them all was over a third of the
//! instructions of `stat -- true`.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

#[derive(Clone, Debug)]
pub(crate) struct Lazy<T> {
    value: OnceLock<Box<T>>,
    encoded: &'static [u8],
}

impl<T> Lazy<T> {
    pub(crate) fn encoded(encoded: &'static [u8]) -> Self {
        Self {
            value: OnceLock::new(),
            encoded,
        }
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self {
            value: Box::new(value).into(),
            encoded: &[],
        }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
            .get_or_init(|| crate::bundle::decode(self.encoded))
    }
}

impl<T: DeserializeOwned + Serialize> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, serializer)
    }
}

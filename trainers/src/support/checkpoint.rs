//! The encoding of a trainer's state in a checkpoint.

use crate::TrainError;

pub(crate) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data always encodes")
}

pub(crate) fn decode<'a, T: serde::Deserialize<'a>>(saved: &'a [u8]) -> Result<T, TrainError> {
    postcard::from_bytes(saved)
        .map_err(|cause| TrainError(format!("the saved trainer cannot be read: {cause}")))
}

/// An already encoded part of a state. It has the same format as a `Vec<u8>`, but is written in one copy.
pub(crate) struct Encoded(pub Vec<u8>);

impl serde::Serialize for Encoded {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

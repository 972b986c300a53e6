//! The encoding of a trainer's state in a checkpoint.

use crate::TrainError;

pub(crate) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data always encodes")
}

pub(crate) fn decode<'a, T: serde::Deserialize<'a>>(saved: &'a [u8]) -> Result<T, TrainError> {
    postcard::from_bytes(saved)
        .map_err(|cause| TrainError(format!("the saved trainer cannot be read: {cause}")))
}

/// An encoded part of a state. It is stored as a list of bytes is, but copied whole instead of byte by byte.
pub(crate) struct Encoded(pub Vec<u8>);

impl serde::Serialize for Encoded {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

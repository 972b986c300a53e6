//! The encoding of a trainer's state in a checkpoint.

use crate::TrainError;

pub(crate) fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data always encodes")
}

pub(crate) fn decode<'a, T: serde::Deserialize<'a>>(saved: &'a [u8]) -> Result<T, TrainError> {
    postcard::from_bytes(saved)
        .map_err(|cause| TrainError(format!("the saved trainer cannot be read: {cause}")))
}

//! The objects that C holds. A handle is a number and not a pointer, so that a wrong one can be refused.

use crate::errors::{Failure, Result, Status, guarded};
use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

pub type Handle = u32;

pub(crate) trait Object: Any + Send {
    /// What a message calls it.
    const KIND: &str;
}

struct Table {
    latest: Handle,
    /// Each is a `Mutex` of an [`Object`].
    objects: BTreeMap<Handle, Arc<dyn Any + Send + Sync>>,
}

static TABLE: RwLock<Table> = RwLock::new(Table { latest: 0, objects: BTreeMap::new() });

pub(crate) fn add(object: impl Object) -> Result<Handle> {
    let mut table = TABLE.write().unwrap_or_else(PoisonError::into_inner);
    let handle = table
        .latest
        .checked_add(1)
        .ok_or_else(|| Failure(Status::Internal, "the handles have run out".to_owned()))?;
    table.latest = handle;
    table.objects.insert(handle, Arc::new(Mutex::new(object)));
    Ok(handle)
}

/// Calls `work` with the object, while no other thread has it.
#[inline]
pub(crate) fn with<T: Object, R>(handle: Handle, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
    let found = TABLE.read().unwrap_or_else(PoisonError::into_inner).objects.get(&handle).cloned();
    let found = found.ok_or_else(|| missing(handle))?;
    let other_kind = || Failure(Status::BadHandle, format!("handle {handle} is not {}", T::KIND));
    let damaged = |_| Failure(Status::Internal, format!("an earlier call damaged handle {handle}; free it"));
    let mut object = found.downcast_ref::<Mutex<T>>().ok_or_else(other_kind)?.lock().map_err(damaged)?;
    work(&mut object)
}

fn missing(handle: Handle) -> Failure {
    Failure(Status::BadHandle, format!("handle {handle} was never made, or has been freed"))
}

#[unsafe(no_mangle)]
pub extern "C" fn hexgym_free(handle: Handle) -> Status {
    guarded(|| {
        let object = TABLE.write().unwrap_or_else(PoisonError::into_inner).objects.remove(&handle);
        if object.is_some() || handle == 0 { Ok(()) } else { Err(missing(handle)) }
    })
}

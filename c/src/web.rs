//! Lets JavaScript borrow the module's memory for the buffers that C's callers own.

use std::alloc::{Layout, alloc_zeroed, dealloc};

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), align_of::<u64>()).ok()
}

/// Returns null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn allocate(size: usize) -> *mut u8 {
    layout(size).map_or(std::ptr::null_mut(), |layout| unsafe { alloc_zeroed(layout) })
}

/// `size` must be the one that `buffer` was allocated with.
#[unsafe(no_mangle)]
unsafe extern "C" fn release(buffer: *mut u8, size: usize) {
    layout(size).into_iter().for_each(|layout| unsafe { dealloc(buffer, layout) });
}

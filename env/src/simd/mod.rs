//! Vector instructions: which ones to use, and kernels on columns of numbers.
//!
//! All of hexgym's vector code is written once over `fearless_simd`, and gives the same bits with any instructions.

mod bins;
pub(crate) mod columns;
mod linear;

pub use bins::Bins;
pub use columns::{Column, LANES, SenseColumns, each_lane};
pub use linear::{Linear, Term};

use crate::input::{InputError, Result};
use fearless_simd::{Level, Simd};
use std::cell::Cell;
use std::sync::LazyLock;

const VARIABLE: &str = "HEXGYM_SIMD";

/// The SIMD instruction set that games and networks run on, or none. It affects only speed, never results.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    /// `None` for `OFF`, in which duels play one at a time.
    level: Option<Level>,
}

thread_local! {
    static FORCED: Cell<Option<InstructionSet>> = const { Cell::new(None) };
}

impl InstructionSet {
    /// Switches the lane engine off, so duels play one at a time. Other code uses only the baseline instructions.
    pub const OFF: Self = Self { name: "off", level: None };

    /// The instruction sets that this processor supports, the fastest first.
    #[must_use]
    pub fn available() -> Vec<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64"))]
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let native = [
            ("avx512", best.as_avx512().map(Simd::level)),
            ("avx2", best.as_avx2().map(Simd::level)),
            ("sse4.2", best.as_sse4_2().map(Simd::level)),
        ];
        #[cfg(target_arch = "aarch64")]
        let native = [("neon", best.as_neon().map(Simd::level))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let native = [];
        // `portable` comes after `off`, because without a byte-shuffle instruction lanes are slower than the plain
        // engine.
        let native = native.into_iter().chain([("off", None), ("portable", Some(Level::baseline()))]);
        // The lane engine's kernels assume little-endian byte order.
        let usable = |(name, level): &(&str, Option<Level>)| {
            *name == "off" || (level.is_some() && cfg!(target_endian = "little"))
        };
        native.filter(usable).map(|(name, level)| Self { name, level }).collect()
    }

    /// The instruction set that `HEXGYM_SIMD` names, or the fastest if that variable is empty or not set.
    pub fn from_environment() -> Result<Self> {
        let (available, wanted) = (Self::available(), std::env::var_os(VARIABLE).unwrap_or_default());
        let wanted = wanted.to_string_lossy().trim().to_lowercase();
        let found = available.iter().find(|set| wanted.is_empty() || set.name == wanted).copied();
        found.ok_or_else(|| {
            let names: Vec<String> = available.iter().map(|set| format!("`{}`", set.name)).collect();
            InputError::new(format!(
                "{VARIABLE} is `{wanted}`; on this processor it can be {}",
                names.join(", ")
            ))
        })
    }

    /// The instruction set that this thread uses. It is [`OFF`](Self::OFF) if `HEXGYM_SIMD` is invalid.
    #[must_use]
    pub fn in_use() -> Self {
        static CHOSEN: LazyLock<InstructionSet> =
            LazyLock::new(|| InstructionSet::from_environment().unwrap_or(InstructionSet::OFF));
        FORCED.get().unwrap_or_else(|| *CHOSEN)
    }

    /// Uses this instruction set for the episodes, environments and trainers that `work` starts on this thread. Work
    /// that it hands to other threads is not affected.
    pub fn force<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<InstructionSet>);
        impl Drop for Restore {
            fn drop(&mut self) {
                FORCED.set(self.0);
            }
        }
        let _even_after_a_panic = Restore(FORCED.replace(Some(self)));
        work()
    }

    /// The instruction set's name, as `HEXGYM_SIMD` spells it.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The instructions for `fearless_simd::dispatch!`.
    #[doc(hidden)]
    #[must_use]
    pub fn level(self) -> Level {
        self.level.unwrap_or(Level::baseline())
    }

    /// The instructions of the lane engine, or `None` if duels play one at a time.
    pub(crate) fn lane_level(self) -> Option<Level> {
        self.level
    }
}

/// The vector instructions that every processor of the target has, for a few operations amid scalar code.
#[inline(always)]
#[must_use]
pub fn baseline() -> impl Simd {
    #[cfg(target_feature = "sse2")]
    let simd = Level::baseline().as_sse2();
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    let simd = Level::baseline().as_neon();
    #[cfg(target_feature = "simd128")]
    let simd = Level::baseline().as_wasm_simd128();
    #[cfg(not(any(
        target_feature = "sse2",
        all(target_arch = "aarch64", target_feature = "neon"),
        target_feature = "simd128"
    )))]
    let simd = Some(fearless_simd::Fallback::new());
    simd.expect("the target has these instructions")
}

/// Like `fearless_simd::dispatch!`, but compiles `$body` only for AVX2 and for the baseline. It suits long and mostly
/// scalar code, which gains from AVX2's bit instructions but not from wider vectors.
#[doc(hidden)]
#[macro_export]
macro_rules! dispatch_up_to_avx2 {
    ($level:expr, $simd:pat => $body:expr) => {
        match $level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            level if level.as_avx2().is_some() => {
                let avx2 = level.as_avx2().expect("the guard found it");
                fearless_simd::Simd::vectorize(
                    avx2,
                    #[inline(always)]
                    || {
                        let $simd = avx2;
                        $body
                    },
                )
            }
            _ => {
                let $simd = $crate::simd::baseline();
                $body
            }
        }
    };
}

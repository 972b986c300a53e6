//! A designer's own game: its spreadsheet, its maps, its encounters and its prices.

mod casts;
#[path = "../common/mod.rs"]
mod common;
mod encounters;
mod map_files;
mod rosters;
mod spreadsheets;
mod tiers;

//! The tiles of a layer, in any of Tiled's encodings.

use super::super::MOST_SIDE;
use super::xml::Element;
use crate::input::Result;
use base64::Engine;
use std::io::Read;

/// The four highest bits of an id flip the tile, or turn it by 60° or 120°.
pub(super) const FLAGS: u32 = 0xF000_0000;
/// The largest coordinate at which a chunk may start. It is small enough that sums of coordinates fit an `i32`.
const FURTHEST: i32 = 1 << 24;

/// Gives `visit` the column, the row and the global id of each tile.
pub(super) fn each_tile(layer: Element, mut visit: impl FnMut([i32; 2], u32) -> Result<()>) -> Result<()> {
    let Some(data) = layer.children("data").next() else { return Ok(()) };
    let chunks = data.children("chunk").map(|chunk| (chunk, chunk));
    let infinite = layer.ancestors().any(|outer| outer.get("infinite") == Some("1"));
    for (frame, contents) in chunks.chain((!infinite).then_some((layer, data))) {
        let [width, height]: [usize; 2] = [frame.need("width")?, frame.need("height")?];
        let [left, top] =
            [frame.number("x")?, frame.number("y")?].map(|start: Option<i32>| start.unwrap_or(0));
        if width.max(height) > MOST_SIDE {
            return Err(frame.error(format!(
                "the layer is {width} by {height} cells; the limit is {MOST_SIDE} each way"
            )));
        } else if left.unsigned_abs().max(top.unsigned_abs()) > FURTHEST as u32 {
            return Err(frame.error(format!("the chunk is more than {FURTHEST} cells from the origin")));
        }
        let ids = decode(data, contents, width * height)
            .map_err(|cause| contents.error(format!("the tiles cannot be read: {cause}")))?;
        if ids.len() != width * height {
            return Err(contents.error(format!("{width} by {height} cells do not fit {} tiles", ids.len())));
        }
        for (index, id) in ids.into_iter().map(|id| id & !FLAGS).enumerate().filter(|(_, id)| *id != 0) {
            visit([left + (index % width) as i32, top + (index / width) as i32], id)?;
        }
    }
    Ok(())
}

fn decode(
    data: Element,
    contents: Element,
    count: usize,
) -> std::result::Result<Vec<u32>, Box<dyn std::error::Error>> {
    let bytes = match data.get("encoding") {
        None => {
            return contents
                .children("tile")
                .map(|tile| Ok(tile.get("gid").unwrap_or("0").parse()?))
                .collect();
        }
        Some("csv") => return contents.text().split(',').map(|id| Ok(id.trim().parse()?)).collect(),
        Some("base64") => {
            base64::prelude::BASE64_STANDARD.decode(contents.text().split_whitespace().collect::<String>())?
        }
        Some(other) => return Err(format!("the encoding `{other}` is unknown").into()),
    };
    let unpacked: Box<dyn Read> = match data.get("compression") {
        None => Box::new(&bytes[..]),
        Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(&bytes[..])),
        Some("gzip") => Box::new(flate2::read::GzDecoder::new(&bytes[..])),
        Some("zstd") => Box::new(ruzstd::decoding::StreamingDecoder::new(&bytes[..])?),
        Some(other) => return Err(format!("the compression `{other}` is unknown").into()),
    };
    // Decompress at most one tile more than expected. That is enough to reject the layer, and it bounds the memory
    // used.
    let mut words = Vec::new();
    unpacked.take(4 * (count as u64 + 1)).read_to_end(&mut words)?;
    Ok(words.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

//! Writes well-known binary, the form in which GDAL and hosts take geometries.

pub const POINT: u32 = 1;
pub const LINE: u32 = 2;
pub const POLYGON: u32 = 3;
pub const MULTI_POLYGON: u32 = 6;

/// Starts a geometry. A line goes on with [`points`], a polygon with a [`count`] of rings and
/// their [`points`], and a multi-polygon with a [`count`] of whole polygons.
pub fn header(out: &mut Vec<u8>, kind: u32) {
    out.push(1);
    out.extend(kind.to_le_bytes());
}

pub fn count(out: &mut Vec<u8>, count: usize) {
    out.extend((count as u32).to_le_bytes());
}

/// A counted list of points.
pub fn points(out: &mut Vec<u8>, points: impl ExactSizeIterator<Item = [f64; 2]>) {
    count(out, points.len());
    let start = out.len();
    out.resize(start + 16 * points.len(), 0);
    for (bytes, point) in out[start..].chunks_exact_mut(16).zip(points) {
        bytes.copy_from_slice(point.map(f64::to_le_bytes).as_flattened());
    }
}

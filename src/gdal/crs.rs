//! Coordinate reference systems: comparing them, moving points between them, and ground units.

use super::api::{Api, Handle};
use super::handle::{List, Owned, c, text};
use super::trap::Trap;
use crate::grid::{Crs, Grid, Ground};
use crate::job::{Error, Result};
use std::ffi::c_int;
use std::ptr::{null, null_mut};

/// `OAMS_TRADITIONAL_GIS_ORDER`: x is east, whatever the authority says.
const EAST_FIRST: u32 = 0;

/// Projections whose scale changes greatly, but with the row alone.
const CYLINDRICAL: [&str; 5] = [
    "METHOD[\"Popular Visualisation Pseudo",
    "METHOD[\"Mercator",
    "METHOD[\"Equidistant Cylindrical",
    "METHOD[\"Miller Cylindrical",
    "METHOD[\"Lambert Cylindrical Equal Area",
];

pub(super) struct Srs(Owned);

impl Srs {
    pub fn parse(definition: &str) -> Result<Self> {
        let gdal = Trap::new()?;
        // SAFETY: a new object, and a string that outlives the call.
        unsafe {
            let srs = Self::adopt(&gdal, gdal.OSRNewSpatialReference(null()))?;
            let status = gdal.OSRSetFromUserInput(srs.raw(), c(definition).as_ptr());
            if status != 0 {
                let start: String = definition.chars().take(60).collect();
                return Err(Error::Input(format!(
                    "'{start}' is not a coordinate reference system"
                )));
            }
            Ok(srs)
        }
    }

    unsafe fn adopt(gdal: &Api, raw: Handle) -> Result<Self> {
        // SAFETY: the caller passes a new object, or null.
        unsafe {
            let owned = Owned::new(raw, Api::OSRRelease);
            let owned =
                owned.ok_or_else(|| Error::Input("the CRS is not tied to the Earth".into()))?;
            gdal.OSRSetAxisMappingStrategy(raw, EAST_FIRST);
            Ok(Self(owned))
        }
    }

    pub fn raw(&self) -> Handle {
        self.0.raw
    }
}

/// # Safety
/// `srs` is null or a live spatial reference.
pub(super) unsafe fn export(gdal: &Trap, srs: Handle) -> Option<Crs> {
    if srs.is_null() {
        return None;
    }
    let mut pointer = null_mut();
    // SAFETY: the caller's promise; the text is ours to free.
    let wkt = unsafe {
        gdal.OSRExportToWktEx(
            srs,
            &mut pointer,
            List::new(&["FORMAT=WKT2_2019", "MULTILINE=NO"]).raw().cast(),
        );
        let wkt = text(pointer);
        gdal.VSIFree(pointer.cast());
        wkt
    };
    // A GeoPackage layer cannot lack a CRS, so it names an undefined one.
    let undefined = wkt
        .split('"')
        .nth(1)
        .is_none_or(|name| name.starts_with("Undefined ") && name.ends_with("SRS"));
    (!undefined).then(|| wkt.into())
}

/// A CRS from WKT, an authority code such as "EPSG:32611", or a PROJ string.
pub fn parse(definition: &str) -> Result<Option<Crs>> {
    let srs = Srs::parse(definition)?;
    // SAFETY: a live object.
    Ok(unsafe { export(&Trap::new()?, srs.raw()) })
}

/// Whether coordinates mean the same in both. A missing CRS is taken to be the other.
pub fn same(a: &Option<Crs>, b: &Option<Crs>) -> Result<bool> {
    match (a, b) {
        (Some(a), Some(b)) if a != b => {
            let (a, b) = (Srs::parse(a)?, Srs::parse(b)?);
            // SAFETY: two live objects.
            Ok(unsafe { Trap::new()?.OSRIsSame(a.raw(), b.raw()) } != 0)
        }
        _ => Ok(true),
    }
}

/// Metres per unit of height, if the CRS has a vertical part.
pub fn vertical_unit(crs: &Crs) -> Result<Option<f64>> {
    let (gdal, srs) = (Trap::new()?, Srs::parse(crs)?);
    // SAFETY: a live object; the unit's name is not asked for.
    Ok(unsafe {
        (gdal.OSRIsVertical(srs.raw()) != 0)
            .then(|| gdal.OSRGetTargetLinearUnits(srs.raw(), c"VERT_CS".as_ptr(), null_mut()))
    })
}

pub(super) struct Transformation(pub Owned);

impl Transformation {
    /// `None` if there is nothing to transform.
    pub fn between(from: &Option<Crs>, to: &Option<Crs>) -> Result<Option<Self>> {
        match (from, to) {
            (Some(a), Some(b)) if !same(from, to)? => {
                Self::new(&Srs::parse(a)?, &Srs::parse(b)?).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn new(from: &Srs, to: &Srs) -> Result<Self> {
        let gdal = Trap::new()?;
        // SAFETY: GDAL copies both, and returns a new object or null.
        let owned = unsafe {
            Owned::new(
                gdal.OCTNewCoordinateTransformation(from.raw(), to.raw()),
                Api::OCTDestroyCoordinateTransformation,
            )
        };
        owned.map(Self).ok_or_else(|| {
            Error::Input(
                "the inputs' coordinate systems cannot be transformed into each other".into(),
            )
        })
    }

    /// Points that have no place in the other CRS become NaN.
    pub fn apply(&self, points: &mut [[f64; 2]]) -> Result<()> {
        let [mut x, mut y] =
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
        let mut done: Vec<c_int> = vec![0; points.len()];
        // SAFETY: three arrays of the stated length.
        unsafe {
            let count = points.len() as c_int;
            Trap::new()?.OCTTransformEx(
                self.0.raw,
                count,
                x.as_mut_ptr(),
                y.as_mut_ptr(),
                null_mut(),
                done.as_mut_ptr(),
            );
        }
        for (i, point) in points.iter_mut().enumerate() {
            *point = if done[i] != 0 { [x[i], y[i]] } else { [f64::NAN; 2] };
        }
        Ok(())
    }
}

/// A checked grid that knows its ground units. Without a CRS, GDAL is not needed.
pub fn grid(
    name: &str,
    [width, height]: [usize; 2],
    transform: [f64; 6],
    crs: Option<Crs>,
) -> Result<Grid> {
    let mut grid = Grid { width, height, transform, crs, ground: Ground::Uniform(1.0) };
    grid.check(name)?;
    if let Some(crs) = &grid.crs {
        grid.ground = ground(&grid, crs, name)?;
    }
    Ok(grid)
}

fn ground(grid: &Grid, crs: &str, name: &str) -> Result<Ground> {
    let (gdal, srs) = (Trap::new()?, Srs::parse(crs)?);
    // SAFETY: getters of a live object, without their optional outputs.
    let (geographic, linear) = unsafe {
        (gdal.OSRIsGeographic(srs.raw()) != 0, gdal.OSRGetLinearUnits(srs.raw(), null_mut()))
    };
    if !geographic && !CYLINDRICAL.iter().any(|method| crs.contains(method)) {
        return Ok(Ground::Uniform(linear));
    }
    // SAFETY: as above.
    let (radians, major, minor) = unsafe {
        let raw = srs.raw();
        (
            gdal.OSRGetAngularUnits(raw, null_mut()),
            gdal.OSRGetSemiMajor(raw, null_mut()),
            gdal.OSRGetSemiMinor(raw, null_mut()),
        )
    };
    // Metres per unit of longitude and of latitude, from the ellipsoid's radii of curvature.
    let per_angle = |latitude: f64| {
        let eccentricity2 = 1.0 - (minor / major).powi(2);
        let (sin, cos) = (latitude * radians).sin_cos();
        let w2 = 1.0 - eccentricity2 * sin * sin;
        [cos.max(1e-9), (1.0 - eccentricity2) / w2]
            .map(|factor| factor * major / w2.sqrt() * radians)
    };
    let centres =
        (0..grid.height).map(|row| grid.to_map([grid.width as f64 / 2.0, row as f64 + 0.5]));
    if geographic {
        if centres.clone().any(|[_, latitude]| (latitude * radians).to_degrees().abs() > 90.001) {
            return Err(Error::Input(format!(
                "{name} has a CRS in degrees, but coordinates beyond the poles; assign the right CRS"
            )));
        }
        return Ok(Ground::PerRow(centres.map(|[_, latitude]| per_angle(latitude)).collect()));
    }
    // A diagonal of one map unit each way, across each row's centre.
    let mut ends: Vec<_> =
        centres.flat_map(|[x, y]| [[x - 0.5, y - 0.5], [x + 0.5, y + 0.5]]).collect();
    // SAFETY: returns a new object or null.
    let base = unsafe { Srs::adopt(&gdal, gdal.OSRCloneGeogCS(srs.raw()))? };
    Transformation::new(&srs, &base)?.apply(&mut ends)?;
    let rows = ends.chunks(2).map(|pair| {
        let [east, north] = per_angle((pair[0][1] + pair[1][1]) / 2.0);
        let longitude = (pair[1][0] - pair[0][0]).rem_euclid(std::f64::consts::TAU / radians);
        [east * longitude, north * (pair[1][1] - pair[0][1])]
            .map(|metres| if metres > 0.0 { metres } else { linear })
    });
    Ok(Ground::PerRow(rows.collect()))
}

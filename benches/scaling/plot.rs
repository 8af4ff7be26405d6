//! Time against size as an SVG: a panel for each family, on logarithmic axes.

use clap::ValueEnum;

use crate::measure::Method;
use crate::{Merge, Row, name};

const COLUMNS: usize = 4;
const PANEL_WIDTH: usize = 240;
const PANEL_HEIGHT: usize = 230;
const LEGEND_HEIGHT: usize = 36;
const LEFT: f64 = 52.0;
const RIGHT: f64 = 218.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = 186.0;
/// The marks on the time axis, a factor of ten apart.
const TIMES: [&str; 6] = ["1 ms", "10 ms", "0.1 s", "1 s", "10 s", "100 s"];

/// Plots the right merges. A hollow point is a run that gave no verdict.
pub fn svg(rows: &[Row]) -> String {
    let right: Vec<&Row> = rows.iter().filter(|row| row.merge == Merge::Right).collect();
    let families: Vec<&[&Row]> = right.chunk_by(|one, next| one.family == next.family).collect();
    let width = COLUMNS * PANEL_WIDTH;
    let height = LEGEND_HEIGHT + families.len().div_ceil(COLUMNS) * PANEL_HEIGHT;
    let mut parts = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}""#),
        r#" font-family="sans-serif" font-size="11"><title>Time against size</title>"#.to_owned(),
        format!(r#"<rect width="{width}" height="{height}" fill="white"/>"#),
    ];
    let methods =
        Method::value_variants().iter().map(|method| (name(method), colour(*method), true));
    for (k, (label, colour, filled)) in
        methods.chain([("no verdict".into(), "black", false)]).enumerate()
    {
        let x = LEFT + 120.0 * k as f64;
        parts.extend([point(x, 18.0, colour, filled), text(x + 9.0, 22.0, "start", &label)]);
    }
    for (k, family) in families.iter().enumerate() {
        let (x, y) = (k % COLUMNS * PANEL_WIDTH, LEGEND_HEIGHT + k / COLUMNS * PANEL_HEIGHT);
        parts.push(format!(r#"<g transform="translate({x} {y})">"#));
        parts.extend(panel(family));
        parts.push("</g>".to_owned());
    }
    parts.join("\n") + "\n</svg>\n"
}

fn panel(rows: &[&Row]) -> Vec<String> {
    let mut sizes: Vec<usize> = rows.iter().map(|row| row.size).collect();
    sizes.sort_unstable();
    sizes.dedup();
    let log = |size: usize| (size.max(1) as f64).log10();
    let (low, high) = (log(sizes[0]), log(sizes[sizes.len() - 1]));
    let x = |size| LEFT + (RIGHT - LEFT) * (log(size) - low) / (high - low).max(f64::EPSILON);
    let decades = (TIMES.len() - 1) as f64;
    let y = |decade: f64| BOTTOM - (BOTTOM - TOP) * decade.clamp(0.0, decades) / decades;
    let place = |row: &Row| (x(row.size), y(row.measurement.time.as_secs_f64().log10() + 3.0));

    let (family, middle) = (rows[0].family, f64::midpoint(LEFT, RIGHT));
    let mut parts = vec![
        format!(r#"<g font-weight="bold">{}</g>"#, text(middle, 16.0, "middle", &name(&family))),
        text(middle, BOTTOM + 32.0, "middle", family.unit()),
    ];
    for (decade, label) in TIMES.iter().enumerate() {
        let y = y(decade as f64);
        parts.extend([
            line(&[(LEFT, y), (RIGHT, y)], "#ddd"),
            text(LEFT - 8.0, y + 4.0, "end", label),
        ]);
    }
    parts.extend(
        sizes.iter().map(|&size| text(x(size), BOTTOM + 17.0, "middle", &size.to_string())),
    );
    for &method in Method::value_variants() {
        let series = || rows.iter().filter(|row| row.method == method);
        parts.push(line(&series().map(|row| place(row)).collect::<Vec<_>>(), colour(method)));
        parts.extend(series().map(|row| {
            let (x, y) = place(row);
            point(x, y, colour(method), row.measurement.is_decided())
        }));
    }
    parts
}

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
fn colour(method: Method) -> &'static str {
    match method {
        Method::Parse => "#999999",
        Method::Auto => "#0072b2",
        Method::Compositional => "#009e73",
        Method::Product => "#d55e00",
        Method::Z3 => "#cc79a7",
    }
}

fn text(x: f64, y: f64, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
}

fn line(points: &[(f64, f64)], colour: &str) -> String {
    let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
    format!(r#"<polyline points="{}" fill="none" stroke="{colour}"/>"#, points.join(" "))
}

fn point(x: f64, y: f64, colour: &str, filled: bool) -> String {
    let fill = if filled { colour } else { "white" };
    format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{fill}" stroke="{colour}"/>"#)
}

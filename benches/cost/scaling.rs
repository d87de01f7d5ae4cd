//! How cost grows with the number of CPUs. With `PMCTOP_PLOT` naming a file, also draws that as SVG.

use std::time::Duration;

use crate::measure::{Running, medians_of, micros_each, peak_mebibytes};
use crate::screens::Screen;

const CPUS: [u32; 5] = [64, 128, 256, 512, 640];
const ROUNDS: usize = 7;
const INTERVAL: Duration = Duration::from_millis(100);

pub fn by_cpu_count() {
    let measure = |cpus: &u32| {
        let running = Running::start(&format!(
            "pmctop stat --demo zen4:{cpus} -I 100 --format csv"
        ));
        let (stat, memory) = (
            micros_each(running.0.id(), None, INTERVAL, 10),
            peak_mebibytes(running.0.id()),
        );
        drop(running);
        let frame = Screen::open(&format!("pmctop --demo zen4:{cpus} -I 100")).frame_micros();
        [stat, memory, frame]
    };
    let mut series = [
        ("stat to CSV, with the simulator", "#0072b2"),
        ("monitor, without sampling", "#d55e00"),
    ]
    .map(|(name, colour)| (name, colour, Vec::new()));
    for (cpus, [stat, memory, frame]) in CPUS.iter().zip(medians_of(&CPUS, ROUNDS, measure)) {
        println!(
            "{cpus} simulated CPUs: stat {stat:.0} us a sample in {memory:.1} MiB; deriving and drawing {frame:.0} us"
        );
        series[0].2.push(stat);
        series[1].2.push(frame);
    }
    if let Ok(path) = std::env::var("PMCTOP_PLOT") {
        std::fs::write(path, plot(&series)).unwrap();
    }
}

fn plot(series: &[(&str, &str, Vec<f64>)]) -> String {
    let most = (series
        .iter()
        .flat_map(|(.., costs)| costs)
        .fold(0.0f64, |a, &b| a.max(b))
        / 2000.0)
        .ceil()
        * 2000.0;
    let (x, y) = (
        |cpus: u32| 60.0 + f64::from(cpus) * 0.75,
        |cost: f64| 230.0 - 200.0 * cost / most,
    );
    let text = |x: f64, y: f64, fill: &str, text: String| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" fill="{fill}">{text}</text>"#)
    };
    let mut svg = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 275" font-family="sans-serif" font-size="12"><rect width="600" height="275" fill="#fff"/>"##.to_owned();
    for cost in [0.0, most / 2.0, most] {
        svg += &format!(r##"<path d="M60 {:.0}H560" stroke="#ddd"/>"##, y(cost));
        svg += &text(10.0, y(cost) + 4.0, "#444", format!("{} ms", cost / 1000.0));
    }
    svg.extend(CPUS.map(|cpus| text(x(cpus) - 10.0, 248.0, "#444", cpus.to_string())));
    svg += &text(
        200.0,
        268.0,
        "#444",
        "CPU time a sample, by simulated CPUs".to_owned(),
    );
    for (place, (name, colour, costs)) in series.iter().enumerate() {
        let points: String = CPUS
            .iter()
            .zip(costs)
            .map(|(&cpus, &cost)| format!("{:.0},{:.0} ", x(cpus), y(cost)))
            .collect();
        svg += &format!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>"#
        );
        svg += &text(
            70.0 + 220.0 * place as f64,
            18.0,
            colour,
            (*name).to_owned(),
        );
    }
    svg + "</svg>\n"
}

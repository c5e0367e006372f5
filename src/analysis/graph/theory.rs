//! The Moore bound, and the results of Parhami and Yeh's "Why Network Diameter is Still Important".
//! Each is `None` unless its premise is known to hold.

use serde::Serialize;

use super::{Figures, Symmetry};

/// The list of probabilities ends with the first below this.
const UNLIKELY: f64 = 0.01;

#[derive(Debug, Clone, Serialize)]
pub struct Theory {
    pub moore_bound: Option<Moore>,
    pub theorems: Theorems,
    pub path_establishment: Option<Vec<Establishment>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Moore {
    /// Of any network with these switches and this degree.
    pub least_diameter: u32,
    /// Of any network with this degree and diameter, if that can be counted in 64 bits.
    pub most_switches: Option<u64>,
}

/// In the paper's order.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Theorems {
    pub average_distance: Option<Between>,
    pub least_bisection_width: Option<f64>,
    pub least_throughput: Option<f64>,
    pub most_total_exchange_steps: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Between {
    pub lower: f64,
    pub upper: f64,
}

/// The chance that a path finds all its links free, when all those before it are in place.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Establishment {
    pub path: u64,
    pub probability: f64,
}

impl Theory {
    /// `ports` are each terminal's links, and `has_fixed_paths` says that the routing gives each
    /// pair one path.
    pub fn of(figures: &Figures, ports: usize, has_fixed_paths: bool) -> Self {
        let (switches, degree) = (u64::from(figures.switches), figures.degree as f64);
        let diameter = f64::from(figures.distances.diameter);
        let has_dimensions = figures.symmetry == Symmetry::Dimensions;
        let is_all_port =
            has_dimensions && figures.terminals == figures.switches && ports >= figures.degree;
        let pairs_across = (switches / 2 * switches.div_ceil(2)) as f64;
        let theorems = Theorems {
            average_distance: (figures.symmetry >= Symmetry::Nodes)
                .then_some(Between { lower: diameter / 2.0, upper: diameter }),
            least_bisection_width: has_dimensions
                .then(|| degree / diameter * pairs_across / (switches - 1) as f64),
            least_throughput: is_all_port.then_some(degree / diameter),
            most_total_exchange_steps: is_all_port.then_some((switches - 1) * diameter as u64),
        };
        let length = figures.distances.average_distance;
        Self {
            moore_bound: (figures.direct && figures.connected).then(|| moore(figures)),
            theorems,
            path_establishment: (has_fixed_paths && figures.direct && figures.connected)
                .then(|| establishment(figures.links as f64, length)),
        }
    }
}

/// From one switch, a hop reaches at most `degree` others, and each of those as many again, less
/// the way back if links are two-way.
fn moore(figures: &Figures) -> Moore {
    let degree = figures.degree as u64;
    let onward = degree - u64::from(figures.two_way);
    let grow = |&(within, next): &(u64, u64)| {
        Some((within.checked_add(next)?, next.saturating_mul(onward)))
    };
    let within = || std::iter::successors(Some((1, degree)), grow).map(|it| it.0);
    let too_few = within().take_while(|&switches| switches < figures.switches.into());
    let is_exact = figures.distances.sampled_sources.is_none();
    Moore {
        least_diameter: too_few.take(figures.switches as usize).count() as u32,
        most_switches: within().nth(figures.distances.diameter as usize).filter(|_| is_exact),
    }
}

/// For paths 2, 4, 8 and so on, each of which takes `length` of the `links` at random.
pub(super) fn establishment(links: f64, length: f64) -> Vec<Establishment> {
    // Factorials by the gamma function, since an average length is no whole number.
    let ways = |among: f64| libm::lgamma(among + 1.0) - libm::lgamma(among - length + 1.0);
    let mut chances = Vec::new();
    for path in (1..u64::BITS).map(|power| 1 << power) {
        let free = links - (path - 1) as f64 * length;
        let probability = if free < length { 0.0 } else { libm::exp(ways(free) - ways(links)) };
        chances.push(Establishment { path, probability });
        if probability < UNLIKELY {
            break;
        }
    }
    chances
}

//! All that `inspect` says.

use serde::Serialize;

use super::graph::Figures;
use super::graph::theory::Theory;
use super::ideal;
use crate::netlist::{Design, Outline};
use crate::sim::results::Ideal;

#[derive(Debug, Clone, Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    pub theory: Theory,
    pub routing: Option<&'static str>,
    #[serde(flatten)]
    pub ideal: Ideal,
}

impl Inspection {
    pub fn of(design: &Design) -> Self {
        let (figures, routing) = (Figures::of(design.graph.original()), &design.routing);
        let has_fixed_paths = !design.routes_adaptively()
            && routing.vias() == 1
            && design.routes.central.is_none()
            && !design.misroutes();
        let theory = Theory::of(&figures, design.interface.ports as usize, has_fixed_paths);
        Self { figures, theory, routing: Some(design.routes.name), ideal: ideal::of(design) }
    }

    /// Of a network that has no routing.
    pub fn of_outline(outline: &Outline) -> Self {
        let figures = Figures::of(&outline.graph);
        let theory = Theory::of(&figures, outline.ports as usize, false);
        Self { figures, theory, routing: None, ideal: Ideal::left_out("there is no routing") }
    }
}

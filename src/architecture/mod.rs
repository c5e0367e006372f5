//! The built-in architectures. Each is one folder and one line of [`built_in`], and uses only the
//! public [`kit`](crate::kit).

mod bus;
mod circuit;
mod deflection;
mod dropping;
mod fabric;
mod output_queued;
mod shared_memory;
mod vc_router;
mod voq;

use crate::kit::Registry;

/// A table with no `architecture` key means the first of these that its other keys imply.
pub fn built_in(registry: &mut impl Registry) {
    registry.add::<fabric::Fabric>("fabric");
    registry.add::<circuit::Circuit>("circuit");
    registry.add::<deflection::Deflection>("deflection");
    registry.add::<dropping::Dropping>("drop");
    registry.add::<bus::Bus>("bus");
    registry.add::<shared_memory::SharedMemory>("shared-memory");
    registry.add::<voq::Voq>("voq");
    registry.add::<output_queued::OutputQueued>("output-queued");
    registry.add::<vc_router::VirtualChannel>("vc-router");
}

//! Checks the kernel `image-window`.

use super::{Design, KernelSpec, MODES, Ranks, check_size};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{kind_or_first, required};
use crate::kernel::Job;
use crate::kernel::image::ImageWindow;

impl KernelSpec {
    pub(super) fn image_window(&self, design: &Design, ranks: &Ranks) -> Checked<Job> {
        let image = required(&self.image, "image", "4096")?.0;
        let side = self.window.map_or(3, |side| side.0);
        if side.is_multiple_of(2) {
            let message = format!("a window of {side} has no pixel at its centre");
            return Err(ConfigError::new("window", message).remedy("give an odd number"));
        }
        if side > image {
            let message = format!("a window of {side} does not fit the image");
            return Err(ConfigError::new("window", message)
                .remedy(format!("give at most {image}, or raise `image`")));
        }
        let (elements, root) = (ranks.count(), ranks.count().isqrt());
        let layouts = [("squares", [root, root]), ("rows", [1, elements])];
        let tiles = kind_or_first("layout", "layout", &self.layout, &layouts)?;
        if tiles[0] * tiles[1] != elements {
            let message =
                format!("`squares` needs a square number of terminals, and there are {elements}");
            return Err(
                ConfigError::new("layout", message).remedy("use `rows`, or resize the network")
            );
        }
        if tiles[1] > image {
            let message = format!("cannot be cut into {} rows of tiles", tiles[1]);
            return Err(
                ConfigError::new("image", message).remedy(format!("give at least {}", tiles[1]))
            );
        }
        let pixel_cycles = self.pixel_cycles.map_or(0, |cycles| cycles.0);
        let window = ImageWindow { image, reach: side / 2, tiles, pixel_cycles };
        check_size("image", [elements.into(), window.border_pixels()])?;
        if !kind_or_first("mode", "mode", &self.mode, &MODES)? {
            return Ok(Job::MimdImage(window));
        }
        ranks.refuse_choice("`simd`")?;
        if design.graph.grid().is_none() || design.graph.switches() != elements {
            let message = "`simd` needs a ring, mesh or torus with one terminal on each switch";
            return Err(
                ConfigError::new("mode", message).remedy("use `mimd`, which runs on any network")
            );
        }
        Ok(Job::SimdImage(window))
    }
}

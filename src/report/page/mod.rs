//! The report: one HTML file that needs nothing else, with each plot also saved as SVG.
//!
//! A [`Page`] is a conclusion and some sections of text, tables and figures. `run`, `sweep`,
//! `comparison` and `optimum` each fill one from the `figures` that they share, which `plot` draws.
//! Only `html` writes markup, and it escapes all text.

pub mod comparison;
mod figures;
mod html;
pub mod optimum;
mod plot;
pub mod run;
pub mod sweep;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::base::input::read_whole;
use crate::base::invocation;
use crate::base::output_set::Contents;
use plot::Plot;

#[derive(Debug, Default)]
pub struct Page {
    title: String,
    /// The first sentence is the answer.
    conclusion: Vec<String>,
    sections: Vec<Section>,
}

#[derive(Debug)]
struct Section {
    heading: &'static str,
    blocks: Vec<Block>,
}

#[derive(Debug)]
enum Block {
    Text(String),
    List(Vec<String>),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
    Figure(Figure),
    Listing(String),
    /// Shown when its title is clicked.
    Folded(String, Box<Block>),
}

#[derive(Debug)]
struct Figure {
    /// The end of its file's name. It never comes from a netlist.
    name: String,
    title: String,
    caption: String,
    svg: String,
}

impl Block {
    /// There is none if the plot has nothing to show.
    fn figure(name: &str, title: &str, caption: &str, plot: &dyn Plot) -> Option<Self> {
        let [name, title, caption] = [name, title, caption].map(String::from);
        (!plot.is_empty()).then(|| Self::Figure(Figure { name, title, caption, svg: plot.svg() }))
    }
}

/// What it takes to make a page again.
#[derive(Debug, Clone)]
pub struct Recipe {
    command: String,
    seeds: Vec<u64>,
    /// Each one's name and whole text.
    files: Vec<(String, String)>,
}

impl Recipe {
    /// The program's own command line, with the `files` as they are now.
    pub fn new(seeds: Vec<u64>, files: &[PathBuf]) -> Self {
        let words =
            invocation::arguments().into_iter().map(|word| word.to_string_lossy().into_owned());
        Self::of(format!("flitwise {}", shell_words::join(words)), seeds, files)
    }

    fn of(command: String, seeds: Vec<u64>, files: &[PathBuf]) -> Self {
        let read = |file: &PathBuf| {
            let name = file.file_name()?.to_string_lossy().into_owned();
            Some((name, String::from_utf8(read_whole(file).ok()?).ok()?))
        };
        // A pipe cannot be read twice.
        let files = files.iter().filter(|file| file.is_file()).filter_map(read).unique().collect();
        Self { command, seeds, files }
    }
}

/// The most lines or designs in a plot. Colours and shapes together tell no more apart.
pub const MOST_LINES: usize = 40;

/// How the names of a page's plots start.
pub fn plot_prefix(page: &str) -> String {
    format!("{}-", Path::new(page).file_stem().unwrap_or_default().display())
}

impl Page {
    /// The page as the file `name`, and its plots: for `report.html`, `report-latency.svg` and so on.
    pub fn files(&self, name: &str) -> Vec<Contents> {
        let plot =
            |it: &Figure| (format!("{}{}.svg", plot_prefix(name), it.name), it.svg.clone().into());
        [(name.into(), html::of(self).into())].into_iter().chain(self.figures().map(plot)).collect()
    }

    /// A section with nothing in it is left out.
    fn add(&mut self, heading: &'static str, blocks: impl IntoIterator<Item = Option<Block>>) {
        let blocks: Vec<_> = blocks.into_iter().flatten().collect();
        if !blocks.is_empty() {
            self.sections.push(Section { heading, blocks });
        }
    }

    fn add_recipe(&mut self, Recipe { command, seeds, files }: Recipe) {
        let plural = if seeds.len() == 1 { "" } else { "s" };
        let version = env!("CARGO_PKG_VERSION");
        let made =
            format!("Made by flitwise {version} with seed{plural} {}.", seeds.iter().join(", "));
        let listing = |(name, text)| Block::Folded(name, Box::new(Block::Listing(text)));
        let blocks = [Block::Text(made), Block::Listing(command)]
            .into_iter()
            .chain(files.into_iter().map(listing));
        self.add("To make it again", blocks.map(Some));
    }

    fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|it| &it.blocks).filter_map(|block| match block {
            Block::Figure(figure) => Some(figure),
            _ => None,
        })
    }
}

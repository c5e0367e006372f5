//! Each link within the repository leads to a file, and to a heading if it names one.

use std::path::Path;

use itertools::Itertools;

use super::{Page, is_page};

impl Page {
    /// The targets of its links and images, less those on the web.
    fn links(&self) -> Vec<String> {
        let outside_code = self.prose.join(" ").split('`').step_by(2).join("");
        let targets = outside_code.split("](").skip(1).filter_map(|it| it.split([')', ' ']).next());
        targets.filter(|it| !it.contains("://")).map(String::from).collect()
    }

    /// As GitHub makes them from the headings.
    fn anchors(&self) -> impl Iterator<Item = String> {
        let headings = self.prose.iter().filter(|line| line.starts_with('#'));
        headings.map(|line| {
            let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        })
    }

    fn can_follow(&self, link: &str) -> bool {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let file = if file.is_empty() { self.path.clone() } else { self.path.with_file_name(file) };
        let has_anchor = || is_page(&file) && Self::read(&file).anchors().contains(anchor);
        file.exists() && (anchor.is_empty() || has_anchor())
    }
}

#[test]
fn every_link_can_be_followed() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let links = page.links().into_iter().filter(|link| !page.can_follow(link));
        broken.extend(links.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert!(broken.is_empty(), "these lead nowhere: {broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let links = Page::read("README.md").links();
    for page in Page::all().filter(|page| page.path.starts_with("docs")) {
        assert!(
            links.iter().any(|link| page.path == Path::new(link)),
            "no link to {:?}",
            page.path
        );
    }
}

#[test]
fn a_missing_file_or_heading_is_found_out() {
    let page = Page::read("README.md");
    assert!(page.can_follow("docs/netlist.md#switchname") && page.can_follow("#flitwise"));
    for link in ["docs/absent.md", "docs/netlist.md#absent", "#absent", "Cargo.toml#package"] {
        assert!(!page.can_follow(link), "{link}");
    }
}

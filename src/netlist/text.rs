//! A netlist as the text of a file that needs no `--set`.

use std::path::PathBuf;

use super::{Document, Netlist};
use crate::base::error::{Error, Result};

impl Netlist {
    /// The text of a file that holds every [`set`](Self::set) and the switches' designs. Its paths are absolute.
    pub fn to_toml(&self) -> Result<String> {
        self.text(&|path| std::path::absolute(&path).unwrap_or(path))
    }

    /// `to` gives the path that the file is to have for one from the working folder.
    pub(crate) fn text(&self, to: &dyn Fn(PathBuf) -> PathBuf) -> Result<String> {
        let written = |netlist: &Self, to| {
            let text = toml::to_string(&netlist.document.flattened(to)?);
            text.map_err(|cause| Error::new(format!("cannot write the netlist: {cause}")))
        };
        let reread = self.holding(Document::parse(&written(self, &std::convert::identity)?)?);
        match reread.check() {
            Ok(_) => written(self, to),
            Err(_) => written(&self.without_overridden_traffic(), to),
        }
    }

    fn holding(&self, document: Document) -> Self {
        Self { document, extensions: self.extensions.clone(), traffic_source: self.traffic_source }
    }

    /// A `--set` overrides some other keys of a source, as `message_bytes` does `message_flits`. In
    /// one file they would clash, so each key goes whose loss changes nothing.
    fn without_overridden_traffic(&self) -> Self {
        let sent = |netlist: &Self| {
            netlist
                .check()
                .ok()
                .map(|it| format!("{:?}", (&it.traffic, &it.background, &it.kernel)))
        };
        let (mut netlist, wanted) = (self.clone(), sent(self));
        let mut prune = |table: &[&str]| {
            for key in self.document.keys(table) {
                let fewer = self.holding(netlist.document.without(table, key));
                if wanted.is_some() && sent(&fewer) == wanted {
                    netlist = fewer;
                }
            }
        };
        for section in ["traffic", "background"] {
            prune(&[section]);
            let classes = (0..).map(|class: usize| class.to_string());
            for class in classes.take_while(|it| self.document.has_at([section, "classes", it])) {
                prune(&[section, "classes", &class]);
            }
        }
        netlist
    }
}

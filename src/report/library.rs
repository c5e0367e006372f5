//! Results and bills as a program reads them: by the keys of their JSON, or as text.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use serde_json::Value;

use super::bill::{By, Statement};
use crate::base::error::Result;
use crate::netlist::Netlist;
use crate::sim::Results;
use crate::sim::results::Verdict;
use crate::study::row::at_key;

fn document(of: &impl Serialize) -> Value {
    serde_json::to_value(of).expect("every key is text")
}

impl Results {
    /// Whether the network kept up.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The number under a dotted key of the JSON, such as `latency.p99` or `classes.1.accepted`.
    pub fn figure(&self, key: &str) -> Option<f64> {
        at_key(&document(self), key)?.as_f64()
    }
}

/// What a design costs. It displays as `flitwise cost` prints it, and serializes to that command's JSON.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Bill {
    document: Value,
    #[serde(skip)]
    text: String,
}

impl Bill {
    /// The number under a dotted key of the JSON, such as `total.area_mm2`.
    pub fn figure(&self, key: &str) -> Option<f64> {
        at_key(&self.document, key)?.as_f64()
    }
}

impl Display for Bill {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Netlist {
    /// Checks the hardware alone, and bills it. That builds no simulation, so it takes larger networks.
    pub fn bill(&self) -> Result<Bill> {
        let design = self.clone().check_for_bill()?;
        let bill = crate::cost::Bill::new(&design);
        let packages = bill.packages();
        let statement = Statement::new(&bill, &packages, By::Component)?;
        Ok(Bill { document: document(&statement), text: statement.to_string() })
    }
}

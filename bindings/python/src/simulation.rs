//! The host interface. Messages and deliveries cross as tuples, which Python gives their names.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use flitwise::{Delivery, Error, HostConfig, Message, Queues};
use pyo3::prelude::*;

use crate::{DesignError, InputError, raised};

/// How long Ctrl-C may go unnoticed.
const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// Source, destination, bytes, tag, class and value.
type MessageFields = (u32, u32, u64, u64, u8, Option<u64>);
/// The message, its receiver, its latency and the word that arrived.
type DeliveryFields = (MessageFields, u32, u64, Option<u64>);

fn message_of((source, destination, bytes, tag, class, value): MessageFields) -> Message {
    let mut message = Message::new(source, destination, bytes);
    (message.tag, message.class, message.value) = (tag, class, value);
    message
}

fn message_fields(it: Message) -> MessageFields {
    (it.source, it.destination, it.bits / 8, it.tag, it.class, it.value)
}

fn delivery_fields(it: &Delivery) -> DeliveryFields {
    (message_fields(it.message()), it.receiver(), it.latency(), it.value())
}

#[pyfunction]
pub fn group(index: u16) -> u32 {
    Message::group(index)
}

#[pyclass]
pub struct Simulation {
    /// The lock makes it `Sync`, and remembers a panic. PyO3 refuses a second thread before it.
    network: Mutex<flitwise::Simulation>,
    #[pyo3(get)]
    has_queues: bool,
    #[pyo3(get)]
    warnings: Vec<String>,
}

impl Simulation {
    fn with<T>(&mut self, call: impl FnOnce(&mut flitwise::Simulation) -> T) -> PyResult<T> {
        let broken = |_| DesignError::new_err("this simulation has failed, and cannot go on");
        Ok(call(&mut *self.network.lock().map_err(broken)?))
    }

    /// A long call, without the GIL. It stops between two cycles if a signal's handler raises.
    fn until_signal<T: Send>(
        &mut self,
        py: Python,
        call: impl FnOnce(&mut flitwise::Simulation, &mut dyn FnMut() -> bool) -> Result<T, Error>
        + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let (mut asked, mut signal) = (Instant::now(), Ok(()));
            let mut goes_on = || {
                if asked.elapsed() > SIGNAL_PERIOD {
                    signal = Python::attach(|py| py.check_signals());
                    asked = Instant::now();
                }
                signal.is_ok()
            };
            let outcome = self.with(|it| call(it, &mut goes_on))?;
            signal.and(outcome.map_err(raised))
        })
    }

    fn terminal(&mut self, terminal: u32) -> PyResult<u32> {
        match self.terminals()? {
            count if terminal < count => Ok(terminal),
            count => {
                Err(InputError::new_err(format!("there is no terminal {terminal} of {count}")))
            }
        }
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(
        py: Python,
        file: PathBuf,
        assignments: Vec<String>,
        is_queued: bool,
        injection_flits: Option<u64>,
        ejection_messages: Option<u32>,
        in_order: bool,
    ) -> PyResult<Self> {
        let open = || {
            let HostConfig { design, mut queues, warnings, .. } =
                HostConfig::load(file, &assignments)?;
            queues.injection_flits = injection_flits.or(queues.injection_flits);
            queues.ejection_messages = ejection_messages.or(queues.ejection_messages);
            queues.in_order |= in_order;
            let has_queues = is_queued || queues != Queues::default();
            let network = match has_queues {
                true => flitwise::Simulation::with_queues(design, queues)?,
                false => flitwise::Simulation::new(design),
            };
            Ok(Self { network: network.into(), has_queues, warnings })
        };
        py.detach(open).map_err(raised)
    }

    fn now(&mut self) -> PyResult<u64> {
        self.with(|it| it.now())
    }

    fn terminals(&mut self) -> PyResult<u32> {
        self.with(|it| it.terminals())
    }

    fn is_busy(&mut self) -> PyResult<bool> {
        self.with(|it| it.is_busy())
    }

    fn is_deadlocked(&mut self) -> PyResult<bool> {
        self.with(|it| it.is_deadlocked())
    }

    fn can_offer(&mut self, message: MessageFields) -> PyResult<bool> {
        self.terminal(message.0)?;
        self.with(|it| it.can_offer(&message_of(message)))
    }

    fn offer(&mut self, message: MessageFields) -> PyResult<()> {
        self.with(|it| it.offer(message_of(message)))?.map_err(raised)
    }

    fn advance(&mut self, py: Python, limit: Option<u64>) -> PyResult<Vec<DeliveryFields>> {
        self.until_signal(py, |it, goes_on| {
            Ok(it.advance_while(limit, goes_on)?.iter().map(delivery_fields).collect())
        })
    }

    fn advance_to(&mut self, py: Python, cycle: u64) -> PyResult<()> {
        self.until_signal(py, |it, goes_on| it.advance_to_while(cycle, goes_on))
    }

    fn dropped(&mut self) -> PyResult<Vec<MessageFields>> {
        self.with(|it| it.dropped().map(message_fields).collect())
    }

    fn ready(&mut self) -> PyResult<Vec<u32>> {
        self.with(|it| it.ready().collect())
    }

    fn peek(&mut self, terminal: u32) -> PyResult<Option<DeliveryFields>> {
        let terminal = self.terminal(terminal)?;
        self.with(|it| it.peek(terminal).map(delivery_fields))
    }

    fn pop(&mut self, terminal: u32) -> PyResult<Option<DeliveryFields>> {
        let terminal = self.terminal(terminal)?;
        self.with(|it| it.pop(terminal).as_ref().map(delivery_fields))
    }

    /// The JSON and the text.
    fn results(&mut self) -> PyResult<(String, String)> {
        let results = self.with(|it| it.results())?;
        Ok((serde_json::to_string(&results).expect("results are JSON"), results.to_string()))
    }
}

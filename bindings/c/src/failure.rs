//! Errors and panics, as a code and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[cfg(panic = "abort")]
compile_error!("a panic would end the host's process; build with `panic = \"unwind\"`");

/// As in the header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    NullPointer = -1,
    NoSuchTerminal = -2,
    BadInput = -3,
    QueueFull = -4,
    DesignAtFault = -5,
    InternalError = -6,
}

#[derive(Debug)]
pub struct Failure(pub Code, pub String);

pub type Result<T> = std::result::Result<T, Failure>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

impl Failure {
    #[cold]
    pub fn null(parameter: &str) -> Self {
        Self(Code::NullPointer, format!("`{parameter}` is a null pointer"))
    }
}

impl From<flitwise::Error> for Failure {
    fn from(error: flitwise::Error) -> Self {
        let code = if error.is_design_at_fault() { Code::DesignAtFault } else { Code::BadInput };
        Self(code, error.to_string())
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).unwrap_or_default()
}

/// Runs a call's body, and gives its value or its code.
pub fn guarded(body: impl FnOnce() -> Result<c_int>) -> c_int {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Err(Failure(Code::InternalError, format!("internal error: {text}")))
    });
    outcome.unwrap_or_else(|Failure(code, message)| {
        // A host's destructors may call after the thread's own have run.
        _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
        code as c_int
    })
}

pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

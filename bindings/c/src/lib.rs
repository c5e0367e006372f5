//! The functions of `include/flitwise.h`, which describes them.
//!
//! # Safety
//!
//! Each pointer is null or valid for its type, and each text ends in a zero. A network comes from
//! `flitwise_open`, has not been closed, and is in one call at a time.

mod failure;
mod network;

use std::ffi::{CStr, c_char, c_int};
use std::ptr::{self, NonNull};

use failure::{Code, Failure, Result, c_string, guarded};
use flitwise::{HostConfig, Message};
use network::{Network, Record};

const OK: c_int = 0;
const NO_LIMIT: u64 = u64::MAX;

// In these signatures, `None` is a null pointer.
type Handle<'a> = Option<&'a mut Network>;
type Out<T> = Option<NonNull<T>>;

fn with(network: Handle, body: impl FnOnce(&mut Network) -> Result<c_int>) -> c_int {
    guarded(|| network.ok_or_else(|| Failure::null("network"))?.call(body))
}

fn required<T>(pointer: Out<T>, name: &str) -> Result<NonNull<T>> {
    pointer.ok_or_else(|| Failure::null(name))
}

/// Stores a value if there is one, and says whether there is. DPI-C aligns structs to 32 bits only.
unsafe fn give<T>(out: Out<T>, value: Option<T>) -> c_int {
    let Some(value) = value else { return 0 };
    if let Some(out) = out {
        // SAFETY: the caller's pointer is valid.
        unsafe { out.write_unaligned(value) };
    }
    1
}

unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(Failure::null(name));
    }
    // SAFETY: the caller's text ends in a zero.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|_| Failure(Code::BadInput, format!("`{name}` is not UTF-8")))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_open(
    path: *const c_char,
    settings: *const c_char,
    injection_flits: u32,
    ejection_messages: u32,
    in_order: c_int,
    network: Out<*mut Network>,
) -> c_int {
    guarded(|| {
        let out = required(network, "network")?;
        // SAFETY: the caller's pointers are valid.
        let (path, settings) = unsafe {
            out.write(ptr::null_mut());
            (text(path, "path")?, if settings.is_null() { "" } else { text(settings, "settings")? })
        };
        let settings = shell_words::split(settings)
            .map_err(|error| Failure(Code::BadInput, format!("settings: {error}")))?;
        let mut config = HostConfig::load(path, &settings)?;
        if injection_flits > 0 {
            config.queues.injection_flits = Some(injection_flits.into());
        }
        if ejection_messages > 0 {
            config.queues.ejection_messages = Some(ejection_messages);
        }
        config.queues.in_order = in_order != 0;
        let network = Box::new(Network::new(config)?);
        // SAFETY: as above.
        unsafe { out.write(Box::into_raw(network)) };
        Ok(OK)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_close(network: Option<Box<Network>>) -> c_int {
    guarded(|| network.map(|_| OK).ok_or_else(|| Failure::null("network")))
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_last_error() -> *const c_char {
    failure::last_error()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_warnings(network: Handle, lines: Out<*const c_char>) -> c_int {
    with(network, |network| {
        // SAFETY: the caller's pointer is valid.
        unsafe { required(lines, "lines")?.write(network.warnings.as_ptr()) };
        Ok(OK)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_terminals(network: Handle) -> c_int {
    with(network, |network| Ok(network.simulation.terminals() as c_int))
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_subnets(network: Handle) -> c_int {
    with(network, |network| Ok(network.subnets as c_int))
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_now(network: Handle) -> i64 {
    let mut now = 0;
    let status = with(network, |network| {
        now = network.simulation.now() as i64;
        Ok(OK)
    });
    if status == OK { now } else { status.into() }
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_can_push(network: Handle, source: u32, bytes: u64) -> c_int {
    with(network, |network| {
        let message = Message::new(network.terminal(source)?, source, bytes);
        Ok(network.simulation.can_offer(&message).into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_push(
    network: Handle,
    source: u32,
    destination: u32,
    bytes: u64,
    message_class: u32,
    tag: u64,
) -> c_int {
    with(network, |network| {
        let (source, destination) = (network.terminal(source)?, network.terminal(destination)?);
        let mut message = Message::new(source, destination, bytes);
        message.tag = tag;
        message.class = message_class.try_into().map_err(|_| {
            let message = format!("there is no class {message_class}; the classes are 0 to 255");
            Failure(Code::BadInput, message)
        })?;
        network.push(message).map(|()| OK)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_tick(network: Handle) -> c_int {
    with(network, |network| network.advance_to(network.simulation.now() + 1).map(|()| OK))
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_advance(network: Handle, limit: u64) -> c_int {
    with(network, |network| network.advance((limit != NO_LIMIT).then_some(limit)).map(c_int::from))
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_advance_to(network: Handle, cycle: u64) -> c_int {
    with(network, |network| network.advance_to(cycle).map(|()| OK))
}

#[unsafe(no_mangle)]
pub extern "C" fn flitwise_busy(network: Handle) -> c_int {
    with(network, |network| Ok(network.simulation.is_busy().into()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_ready(network: Handle, terminal: Out<u32>) -> c_int {
    // SAFETY: the caller's pointer is valid.
    with(network, |network| Ok(unsafe { give(terminal, network.simulation.ready().next()) }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_peek(network: Handle, terminal: u32, out: Out<Record>) -> c_int {
    with(network, |network| {
        let delivery = network.simulation.peek(network.terminal(terminal)?);
        // SAFETY: the caller's pointer is valid.
        Ok(unsafe { give(out, delivery.copied().map(Record::from)) })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_pop(network: Handle, terminal: u32, out: Out<Record>) -> c_int {
    with(network, |network| {
        let delivery = network.simulation.pop(network.terminal(terminal)?);
        // SAFETY: the caller's pointer is valid.
        Ok(unsafe { give(out, delivery.map(Record::from)) })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_pop_dropped(network: Handle, out: Out<Record>) -> c_int {
    // SAFETY: the caller's pointer is valid.
    with(network, |network| Ok(unsafe { give(out, network.dropped.pop_front().map(Record::from)) }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn flitwise_results(network: Handle, json: Out<*const c_char>) -> c_int {
    with(network, |network| {
        let out = required(json, "json")?;
        let json = serde_json::to_string_pretty(&network.simulation.results())
            .map_err(|error| Failure(Code::InternalError, error.to_string()))?;
        network.results = c_string(&json);
        // SAFETY: the caller's pointer is valid.
        unsafe { out.write(network.results.as_ptr()) };
        Ok(OK)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_code_and_breaks_only_its_own_network() {
        let open = || Network::new(HostConfig::load("../../hw/crossbar16.toml", &[]).unwrap());
        let (mut broken, mut other) = (open().unwrap(), open().unwrap());
        let internal = Code::InternalError as c_int;
        assert_eq!(with(Some(&mut broken), |_| panic!("a slip")), internal);
        // SAFETY: no other call has failed since.
        assert_eq!(unsafe { CStr::from_ptr(flitwise_last_error()) }, c"internal error: a slip");
        assert_eq!(flitwise_tick(Some(&mut broken)), internal);
        assert_eq!(flitwise_now(Some(&mut broken)), i64::from(internal));
        assert_eq!(flitwise_tick(Some(&mut other)), OK);
        assert_eq!(flitwise_close(Some(broken.into())), OK);
    }
}

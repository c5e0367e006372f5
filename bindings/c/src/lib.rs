//! The C interface to flitwise.

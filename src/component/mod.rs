//! The parts that switches are made of.
//!
//! Every component works in two phases. Its combinational logic takes `&self` and gives what its
//! outputs are in this cycle. Its clock edge takes `&mut self` and applies only the writes that
//! are enabled. Its `describe` gives its registers and ports, once, to every reader.
//!
//! A pipeline that nothing can stall (a link, an input latch, the crossbar's output registers) is
//! not shifted stage by stage: what enters it is filed under the cycle in which it comes out.

pub mod allocator;
pub mod arbiter;
pub mod cascade;
pub mod credit_counter;
pub mod crossbar;
pub mod delay;
pub mod describe;
pub mod fifo;
pub mod gate;
pub mod input_latch;
pub mod lfsr;
pub mod link;
pub mod pacer;
pub mod precedence;
pub mod register;
pub mod reserving_fifo;

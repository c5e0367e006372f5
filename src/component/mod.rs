//! The parts that switches are made of. Each file has one component's state, logic, clock edge and
//! cost, and names its cell in `hw/rtl`.
//!
//! A component works in two phases. Its combinational logic takes `&self` and gives its outputs in
//! this cycle. Its clock edge takes `&mut self` and only writes.
//!
//! A pipeline that nothing can stall (a link, an input latch, the crossbar's output registers) is
//! not shifted stage by stage. What enters it is filed under the cycle in which it comes out.

pub mod allocator;
pub mod arbiter;
pub mod clock;
pub mod cost;
pub mod credit_counter;
pub mod crossbar;
pub mod delay;
pub mod describe;
pub mod elastic_buffer;
pub mod fifo;
pub mod gate;
pub mod input_latch;
pub mod lfsr;
pub mod link;
pub mod output_buffer;
pub mod pacer;
pub mod priority_mask;
pub mod register;

//! BookSim's options, as far as the translation looks at them, each with its default.

/// Those that the translation reads where they apply.
const READ: &str = "
    topology=torus k=8 n=2 c=1 x=8 y=8 xr=1 yr=1 use_noc_latency=1 network_file= routing_function=
    subnets=1 channel_width=128
    num_vcs=16 vc_buf_size=8 buf_size=-1 output_buffer_size=-1
    vc_allocator=islip sw_allocator=islip arb_type=round_robin alloc_iters=1
    routing_delay=1 vc_alloc_delay=1 sw_alloc_delay=1 st_prepare_delay=0 st_final_delay=1
    credit_delay=0
    input_speedup=1 output_speedup=1 internal_speedup=1
    speculative=0 spec_check_cred=1 wait_for_tail_credit=0 hold_switch_for_packet=0
    priority=none classes=1 class_priority=0
    traffic=uniform injection_rate=0.1 injection_rate_uses_flits=0
    injection_process=bernoulli burst_alpha=0.5 burst_beta=0.5 burst_r1=-1
    packet_size=1 packet_size_rate=1
    use_read_write=0 write_fraction=0.5
    read_request_size=1 read_request_begin_vc=0 read_request_end_vc=5 read_request_subnet=0
    write_request_size=1 write_request_begin_vc=2 write_request_end_vc=7 write_request_subnet=0
    read_reply_size=1 read_reply_begin_vc=8 read_reply_end_vc=13 read_reply_subnet=0
    write_reply_size=1 write_reply_begin_vc=10 write_reply_end_vc=15 write_reply_subnet=0
    sim_type=latency warmup_periods=3 sample_period=1000 max_samples=10 latency_thres=500
    warmup_thres=0.05 acc_warmup_thres=0.05 stopping_thres=0.05 acc_stopping_thres=0.05
    measure_stats=1 sim_count=1 batch_size=1000 batch_count=1 max_outstanding_requests=0 seed=0
    print_csv_results=0";

/// The same, of BookSim's forks.
const OF_FORKS: &str = "
    flit_size= start_vc=-1 end_vc=-1 workload=
    input_buffer_size=0 ejection_buffer_size=0 boundary_buffer_size=16";

/// Those for which only the default is supported.
pub const FIXED: &str = "
    router=iq buffer_policy=private link_failures=0 noq=0 vc_busy_when_full=0 vc_prioritize_empty=0
    vc_priority_donation=0 vc_shuffle_requests=0 include_queuing=1";

/// The same, in a speculative router.
pub const FIXED_IF_SPECULATIVE: &str =
    "spec_check_elig=1 spec_mask_by_reqs=0 spec_sw_allocator=prio";

/// Each option's name and default.
pub fn entries(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split_whitespace().filter_map(|entry| entry.split_once('='))
}

pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    [READ, OF_FORKS, FIXED, FIXED_IF_SPECULATIVE].into_iter().flat_map(entries)
}

pub fn default_of(name: &str) -> Option<&'static str> {
    all().find(|entry| entry.0 == name).map(|entry| entry.1)
}

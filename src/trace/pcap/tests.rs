//! Small captures, built byte by byte.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::Stations;
use crate::trace::testing::*;
use crate::trace::{Reading, Target, Trace};

const ETHERNET: u16 = 1;
const RAW_IP: u16 = 101;
const IPV4: [u8; 2] = [0x08, 0x00];
const IPV6: [u8; 2] = [0x86, 0xdd];
const MODIFIED: u64 = 0xa1b2_cd34;
const EPOCH: u32 = 1_700_000_000;

#[derive(Clone, Copy)]
enum Order {
    Little,
    Big,
}

impl Order {
    /// Each number, in so many bytes.
    fn pack(self, fields: &[(u64, usize)]) -> Vec<u8> {
        let field = |&(value, size): &(u64, usize)| match self {
            Self::Little => value.to_le_bytes()[..size].to_vec(),
            Self::Big => value.to_be_bytes()[8 - size..].to_vec(),
        };
        fields.iter().flat_map(field).collect()
    }

    /// Frames of 100 bytes on the wire, each with its seconds after [`EPOCH`] and their fraction.
    fn pcap(self, magic: u64, link_type: u16, frames: &[(u32, u32, Vec<u8>)]) -> Vec<u8> {
        let mut file =
            self.pack(&[(magic, 4), (2, 2), (4, 2), (0, 8), (0xffff, 4), (link_type.into(), 4)]);
        for (seconds, fraction, data) in frames {
            let header = [EPOCH + seconds, *fraction, data.len() as u32, 100];
            file.extend(self.pack(&header.map(|word| (word.into(), 4))));
            file.extend(vec![0; if magic == MODIFIED { 8 } else { 0 }]);
            file.extend(data);
        }
        file
    }

    fn block(self, kind: u64, fields: &[(u64, usize)], data: &[u8]) -> Vec<u8> {
        let mut body = [&self.pack(fields), data].concat();
        body.resize(body.len().next_multiple_of(4), 0);
        let length = self.pack(&[(body.len() as u64 + 12, 4)]);
        [self.pack(&[(kind, 4)]), length.clone(), body, length].concat()
    }

    fn section(self) -> Vec<u8> {
        self.block(0x0a0d_0d0a, &[(0x1a2b_3c4d, 4), (1, 2), (0, 2), (u64::MAX, 8)], &[])
    }

    fn interface(self, link_type: u16, resolution: u8, offset_seconds: u64) -> Vec<u8> {
        let resolution = [(9, 2), (1, 2), (resolution.into(), 1), (0, 3)];
        let offset = [(14, 2), (8, 2), (offset_seconds, 8), (0, 4)];
        let options = self.pack(&[resolution, offset].concat());
        self.block(1, &[(link_type.into(), 2), (0, 2), (0, 4)], &options)
    }

    fn packet(self, interface: u64, ticks: u64, data: &[u8]) -> Vec<u8> {
        let fields = [interface, ticks >> 32, ticks & 0xffff_ffff, data.len() as u64, 100];
        self.block(6, &fields.map(|word| (word, 4)), data)
    }
}

/// Frames a microsecond apart.
fn capture(link_type: u16, frames: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let frames: Vec<_> = (0..).zip(frames).map(|(time, data)| (0, time, data)).collect();
    Order::Little.pcap(0xa1b2_c3d4, link_type, &frames)
}

fn mac(host: u8) -> [u8; 6] {
    if host == 0xff { [0xff; 6] } else { [2, 0, 0, 0, 0, host] }
}

fn ethernet(source: u8, destination: u8, rest: &[&[u8]]) -> Vec<u8> {
    [&mac(destination), &mac(source), &rest.concat()[..]].concat()
}

fn plain(source: u8, destination: u8) -> Vec<u8> {
    ethernet(source, destination, &[&[0x88, 0xb5]])
}

/// The header of a longer packet that was cut off.
fn ipv4(source: &str, destination: &str) -> Vec<u8> {
    let ends = [source, destination].map(|it| it.parse::<Ipv4Addr>().unwrap().octets());
    [&[0x45, 0, 0, 86, 0, 0, 0, 0, 64, 17, 0, 0], ends.as_flattened()].concat()
}

fn ipv6(source: &str, destination: &str) -> Vec<u8> {
    let ends = [source, destination].map(|it| it.parse::<Ipv6Addr>().unwrap().octets());
    [&[0x60, 0, 0, 0, 0, 46, 17, 64], ends.as_flattened()].concat()
}

fn ends(capture: &[u8], reading: &Reading) -> Vec<[u64; 2]> {
    rows_with(capture, reading).iter().map(|row| [row[1], row[2]]).collect()
}

#[test]
fn both_byte_orders_and_both_units_give_the_length_on_the_wire_from_the_earliest_frame() {
    for order in [Order::Little, Order::Big] {
        for (magic, unit) in [(0xa1b2_c3d4, 1000), (0xa1b2_3c4d, 1), (MODIFIED, 1000)] {
            let frames = [(0, 7, plain(9, 4)), (0, 5, plain(4, 0xff)), (2, 5, plain(6, 9))];
            let file = order.pcap(magic, ETHERNET, &frames);
            let expected = [[0, 1, ALL, 100], [2 * unit, 0, 1, 100], [2_000_000_000, 2, 0, 100]];
            assert_eq!(rows(&file), expected);
            assert_eq!(rows(gzip(&file)), expected);
        }
    }
}

#[test]
fn each_interface_and_section_has_its_own_link_and_time() {
    for (one, other) in [(Order::Little, Order::Big), (Order::Big, Order::Little)] {
        let epoch = u64::from(EPOCH);
        let file = [
            one.section(),
            one.interface(ETHERNET, 9, 0),
            one.interface(RAW_IP, 0x80 + 10, epoch),
            one.block(3, &[(60, 4)], &plain(2, 1)),
            one.packet(0, epoch * 1_000_000_000 + 5, &plain(1, 2)),
            one.block(0x0999, &[(7, 4)], &[]),
            one.packet(1, 512, &ipv4("10.0.0.1", "10.0.0.2")),
            one.block(3, &[(70, 4)], &plain(1, 2)),
            other.section(),
            other.interface(ETHERNET, 3, epoch + 1),
            other.packet(0, 1, &plain(2, 1)),
        ];
        let half = 499_999_995;
        let expected = [
            [0, 0, 1, 60],
            [0, 1, 0, 100],
            [half, 2, 3, 100],
            [half, 1, 0, 70],
            [1_000_999_995, 0, 1, 100],
        ];
        assert_eq!(rows(file.concat()), expected);
    }
}

#[test]
fn ip_addresses_are_found_behind_tags_and_keep_the_links_groups() {
    let tags = [0x88, 0xa8, 0, 5, 0x81, 0x00, 0, 6];
    let arp = [0x08, 0x06, 0, 1, 8, 0, 6, 4, 0, 2];
    let capture = capture(
        ETHERNET,
        [
            ethernet(1, 2, &[&IPV4, &ipv4("10.0.0.1", "10.0.0.2")]),
            ethernet(1, 2, &[&tags, &IPV4, &ipv4("10.0.0.3", "10.0.0.1")]),
            ethernet(1, 2, &[&tags[4..], &IPV6, &ipv6("2001:db8::1", "ff02::1")]),
            ethernet(1, 0xff, &[&IPV4, &ipv4("10.0.0.2", "10.0.0.255")]),
            ethernet(2, 1, &[&arp, &mac(2), &[10, 0, 0, 2], &mac(1), &[10, 0, 0, 3]]),
            plain(2, 1),
        ],
    );
    let by_link = [[0, 1], [0, 1], [0, 1], [0, ALL], [1, 0], [1, 0]];
    assert_eq!(ends(&capture, &Reading::default()), by_link);
    let by_ip = Reading { stations: Some(Stations::Ip), ..Reading::default() };
    assert_eq!(ends(&capture, &by_ip), [[0, 1], [2, 0], [3, ALL], [1, ALL], [1, 2], [4, 5]]);
}

#[test]
fn links_without_a_destination_go_by_ip_at_both_ends() {
    let packets = [
        (IPV4, ipv4("10.0.0.1", "10.0.0.2")),
        (IPV6, ipv6("2001:db8::1", "2001:db8::2")),
        (IPV4, ipv4("10.0.0.2", "224.0.0.251")),
        (IPV4, ipv4("10.0.0.1", "255.255.255.255")),
    ];
    let sender = [2, 0, 0, 0, 0, 9, 0, 0];
    for link_type in [0, 101, 108, 113, 276] {
        let frame = |(kind, packet): &([u8; 2], Vec<u8>)| match link_type {
            113 => [&[0, 4, 0, 1, 0, 6][..], &sender, kind, packet].concat(),
            276 => [&kind[..], &[0, 0, 0, 0, 0, 3, 0, 1, 4, 6], &sender, packet].concat(),
            101 => packet.clone(),
            _ => [&[2, 0, 0, 0], &packet[..]].concat(),
        };
        let found = ends(&capture(link_type, packets.iter().map(frame)), &Reading::default());
        assert_eq!(found, [[0, 1], [2, 3], [1, ALL], [0, ALL]], "{link_type}");
    }
}

#[test]
fn ip_addresses_are_found_behind_mpls_pppoe_and_snap() {
    let (v4, v6) = (ipv4("10.0.0.1", "10.0.0.2"), ipv6("2001:db8::1", "2001:db8::2"));
    let (labels, session) = ([0, 1, 0, 64, 0, 2, 1, 64], [0x88, 0x64, 0x11, 0, 0, 1, 0, 88]);
    let frames: [&[&[u8]]; 8] = [
        &[&IPV4, &v4],
        &[&IPV6, &v6],
        &[&[0x88, 0x47], &labels, &v4],
        &[&[0x81, 0x00, 0, 5, 0x88, 0x47], &labels[4..], &v6],
        &[&session, &[0, 0x21], &v4],
        &[&[0x81, 0x00, 0, 5], &session, &[0x57], &v6],
        &[&[0, 94, 0xaa, 0xaa, 3, 0, 0, 0], &IPV4, &v4],
        &[&session, &[2, 0x81], &labels, &v6],
    ];
    let capture = capture(ETHERNET, frames.map(|rest| ethernet(1, 2, rest)));
    let by_ip = Reading { stations: Some(Stations::Ip), ..Reading::default() };
    assert_eq!(ends(&capture, &by_ip), [[0, 1], [2, 3]].repeat(4));
}

#[test]
fn an_outgoing_cooked_broadcast_is_for_everyone() {
    let (for_us, broadcast, outgoing) = (0, 1, 4);
    let cooked = |kind, rest: &[u8]| [&[0, kind, 0, 1, 0, 6][..], &mac(9), &[0, 0], rest].concat();
    let ip = |kind, from, to| cooked(kind, &[&IPV4[..], &ipv4(from, to)].concat());
    let arp = |operation| {
        let start = [0x08, 0x06, 0, 1, 8, 0, 6, 4, 0, operation];
        cooked(outgoing, &[&start[..], &mac(9), &[10, 0, 0, 1], &[0; 6], &[10, 0, 0, 2]].concat())
    };
    let sent_to = |address| ip(outgoing, "10.0.0.1", address);
    for (frames, is_broadcast) in [
        (vec![sent_to("10.0.0.255")], true),
        (vec![sent_to("10.0.255.255")], true),
        (vec![sent_to("10.0.0.63"), ip(broadcast, "10.0.0.2", "10.0.0.63")], true),
        (vec![arp(1)], true),
        (vec![arp(2)], false),
        (vec![sent_to("10.0.0.63")], false),
        (vec![sent_to("10.9.0.255")], false),
        (vec![sent_to("10.0.0.255"), ip(for_us, "10.0.0.255", "10.0.0.1")], false),
    ] {
        let first = ends(&capture(113, frames.clone()), &Reading::default())[0];
        assert_eq!(first, [0, if is_broadcast { ALL } else { 1 }], "{frames:?}");
    }
}

#[test]
fn a_frame_without_addresses_is_still_a_message() {
    let cooked = |kind| [&[0, kind, 0, 1, 0, 6][..], &mac(9), &[0, 0, 0x88, 0xcc]].concat();
    let capture = capture(113, [cooked(2), cooked(0), vec![0; 3]]);
    assert_eq!(ends(&capture, &Reading::default()), [[0, ALL], [0, 1], [1, 1]]);
    let trace = Trace::open(file(capture).path(), &Reading::default(), &Target::default());
    assert!(trace.unwrap().facts.warnings[0].starts_with("in 2 of the frames"));
}

#[test]
fn too_many_stations_are_refused_or_folded() {
    let capture = capture(ETHERNET, (1..70).map(|host| plain(0, host)));
    assert!(refusal(&capture).contains("70 stations, but the netlist has 64"));
    assert_eq!(ends(&capture, &Reading { fold: true, ..Reading::default() })[68], [0, 5]);
}

#[test]
fn a_map_places_stations_of_either_kind() {
    let frame =
        |from, to| ethernet(from, to, &[&IPV4, &ipv4(&format!("10.0.0.{from}"), "10.0.0.8")]);
    let capture = capture(ETHERNET, [frame(1, 0xab), frame(3, 0xff)]);
    let with_map = |rows: &str| {
        let map = file(format!("Station;Terminal\r\n{rows}"));
        (Reading { station_map: Some(map.path().into()), ..Reading::default() }, map)
    };
    for (rows, expected) in [
        ("2:0:0:0:0:1;7\n02-00-00-00-00-AB;9\n0200.0000.0003;7\n", [[7, 9], [7, ALL]]),
        ("ff:ff:ff:ff:ff:ff;2\n*;63\n", [[63, 63], [63, 2]]),
        ("10.0.0.1;5\n10.0.0.8;6\n*;0\n", [[5, 6], [0, ALL]]),
    ] {
        assert_eq!(ends(&capture, &with_map(rows).0), expected);
    }
    for (rows, says) in [
        ("02:00:00:00:00:01;7\n", "frame 1: the station 02:00:00:00:00:ab is not in"),
        ("10.0.0.256;7\n", ":2: `10.0.0.256` in column `station` is not an address"),
        ("10.0.0.1;64\n", "a terminal that does not exist"),
        ("10.0.0.1;1\n10.0.0.1;2\n", ":3: `10.0.0.1` in column `station` already has terminal 1"),
    ] {
        let error = refusal_with(&capture, &with_map(rows).0);
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_inside_a_block_is_refused() {
    let order = Order::Big;
    let start = [order.section(), order.interface(ETHERNET, 6, 0)].concat();
    let pcapng = [start.clone(), order.packet(0, 0, &plain(1, 2))].concat();
    for (file, whole) in [(capture(ETHERNET, [plain(1, 2)]), [24, 24]), (pcapng, [28, start.len()])]
    {
        for length in 4..file.len() {
            if whole.contains(&length) {
                assert!(rows(&file[..length]).is_empty());
            } else {
                assert!(refusal(&file[..length]).contains("frame 1: the file is truncated"));
            }
        }
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    let order = Order::Little;
    let after =
        |resolution, block| [order.section(), order.interface(1, resolution, 0), block].concat();
    for (file, says) in [
        (capture(105, [vec![0; 30]]), "link type 105"),
        (after(6, order.packet(1, 0, &plain(1, 2))), "its interface, 1, is not described"),
        (after(0, order.packet(0, u64::MAX, &plain(1, 2))), "its time is not between"),
        (after(100, Vec::new()), "unit of time"),
        (after(6, order.block(2, &[(0, 8)], &[])), "obsolete"),
        (after(6, order.block(3, &[(1 << 30, 4)], &[0; 4])), "it claims 1073741824 bytes"),
    ] {
        assert_refused(file, says);
    }
}

#[test]
fn frames_run_on_across_the_chunks_in_which_a_file_is_read() {
    let frames = (0..900).map(|_| ethernet(1, 2, &[&[0; 1489]]));
    let cycles = rows(capture(ETHERNET, frames)).into_iter().map(|row| row[0]);
    assert!(cycles.eq((0..900_000).step_by(1000)));
}

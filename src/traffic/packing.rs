//! How an interface cuts messages into packets and flits.

#[derive(Debug, Clone, Copy)]
pub struct Packing {
    /// The bits of a flit.
    pub width: u32,
    /// The bits that each packet spends on its header, in place of payload.
    pub header_bits: u32,
    /// The flits of each packet but a message's last, which has the rest.
    pub packet_flits: u32,
}

impl Packing {
    /// The length of packets that are not cut. It leaves room for a circuit's probe.
    pub const WHOLE: u32 = u32::MAX - 1;

    /// All the flits of a message. An empty one still needs a head.
    #[inline]
    pub fn flits(&self, bits: u64) -> u64 {
        let [width, header, full] =
            [self.width, self.header_bits, self.packet_flits].map(u64::from);
        let headers = match header {
            0 => 0,
            _ => header.saturating_mul(bits.div_ceil(full * width - header).max(1)),
        };
        bits.saturating_add(headers).div_ceil(width).max(1)
    }

    /// The flits of the next packet, when a message has some left.
    #[inline]
    pub fn packet(&self, flits_left: u64) -> u32 {
        flits_left.min(self.packet_flits.into()) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_packet_pays_for_its_header() {
        let packing = Packing { width: 8, header_bits: 12, packet_flits: 4 };
        // A full packet holds 20 bits.
        assert_eq!(
            [0, 4, 5, 20, 21, 40, 45].map(|bits| packing.flits(bits)),
            [2, 2, 3, 4, 6, 8, 11]
        );
        let whole = Packing { packet_flits: Packing::WHOLE, ..packing };
        assert_eq!((whole.flits(45), whole.packet(8)), (8, 8));
    }
}

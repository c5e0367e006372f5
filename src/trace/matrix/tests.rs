use crate::trace::Reading;
use crate::trace::testing::{assert_refused, refusal, rows, rows_with};

const EXCHANGE: [[u64; 4]; 4] = [[0, 0, 1, 8], [0, 1, 2, 1000], [0, 2, 0, 4], [0, 2, 1, 2]];

#[test]
fn a_saved_matrix_reads_like_a_clean_one() {
    for text in [
        "0,8,0\n0,0,1000\n4,2,0\n",
        "\u{feff}0.0;8,0;0\r\n0;0;1 000\r\n;;\r\n4;2;0\r\n",
        "# saved by NumPy\n0.000e+00 8.000e+00 0.000\n  0   0 1.000e+03\n4.000 2 0",
        "Run 3\n\n,8,\n,,1000\n4,2,\n",
        "Bytes,,,\n0,8,0,\n0,0,1000,\n4,2,0,\n",
        ",0,1,2\n0,0,8,0\n1,0,0,1000\n2,4,2,0\n",
        "   0  1     2\n0  0  8     0\n1  0  0  1000\n2  4  2     0\n",
        "0,1,2\n0,8,0\n0,0,1000\n4,2,0\n",
        "1\t0\t8\t0\n2\t0\t0\t1000\n3\t4\t2\t0\n",
        "from\\to,cpu,gpu,dram\ncpu,0,8,0\ngpu,0,0,1000\ndram,4,2,0\n",
        "\"0\",\"8\",\"0\"\n0,0,1000\n4,2,0\n",
    ] {
        assert_eq!(rows(text), EXCHANGE, "{text}");
    }
}

#[test]
fn numbers_that_count_up_are_no_labels_where_the_square_needs_them() {
    assert_eq!(rows("0,1,2\n1,0,0\n2,0,0\n").len(), 4);
}

#[test]
fn a_large_matrix_is_refused_or_folded() {
    let text = format!("{}{}8\n", format!("{}0\n", "0,".repeat(64)).repeat(64), "0,".repeat(64));
    assert!(refusal(&text).contains("65 rows, but the netlist has 64"));
    assert_eq!(rows_with(text, &Reading { fold: true, ..Reading::default() }), [[0, 0, 0, 8]]);
}

#[test]
fn what_is_no_matrix_of_bytes_is_named() {
    for (text, says) in [
        ("0,1,2\n3,4\n5,6,7\n", "trace:2: this row has 2 numbers, and the matrix has 3 columns"),
        ("0,0,1,8\n5,1,0,8\n", "a trace starts with `cycle,source,destination,bytes`"),
        (&"5,1,0,8\n".repeat(99), "trace:5: the matrix has 99 rows and 4 columns"),
        (&"5,1,0,8\n".repeat(4), "may be a 4x4 matrix, or four messages"),
        ("0,1\n2,x\n", "trace:2: `x` in cell 2 is not a number"),
        ("0,5\nx,0\n", "trace:2: `x` in cell 1 is not a number"),
        ("0,5,#REF!,7\n", "trace:1: `#REF!` in cell 3 is not a number"),
        ("0,5,5\n1,0,1\n1,5,6\n", "trace:3: this looks like a row of totals"),
        (",2,5\n2,,8\n5,8,\n", "trace:1: this line may be the columns' labels"),
        ("NaN,9,0\n7,0,6\n0,6,0\n", "trace:1: this line may be the columns' labels"),
        (",a,b\na,0,5\nA,1,0\n", "two rows have the label `a`"),
        (",mem0,mem1\ncpu0,0,5\ncpu1,1,0\n", "no row has the name of a column"),
        ("src,0,1\n0,0,6\n1,2,0\nAll,1,3\n", "the row `all` stands among numbered ones"),
        ("0,-1\n2,0\n", "trace:1: `-1` in cell 2 is negative"),
        ("0;1.000\n2;0\n", "is ambiguous"),
        ("0,0.5\n2,0\n", "0.5 from 0 to 1 is not a whole number of bytes"),
    ] {
        assert_refused(text, says);
    }
}

#[test]
fn labels_decide_who_sends_to_whom_and_totals_are_left_out() {
    for text in [
        "src,2,0,1\n1,1000,0,0\n2,0,4,2\n0,0,0,8\n",
        ",2,0,1\n1,1000.0,,\n2,,4.0,2.0\n0,,,8.0\n",
        "dst  2  0  1\nsrc\n1  1000  0  0\n2  0  4  2\n0  0  0  8\n",
        "   2  0  1\n1  1000  0  0\n2  0  4  2\n0  0  0  8\n",
        ",bytes,bytes,bytes\ndst,0,1,2\nsrc,,,\n0,0,8,0\n1,0,0,1000\n2,4,2,0\n",
        "\"from, to\",2,0,1\n1,1000,0,0\n2,0,4,2\n0,0,0,8\n",
        "2,4,2,0\n0,0,8,0\n1,0,0,1000\n",
        ",cpu,gpu,mem\nMem,4,2,0\ncpu,0,8,0\ngpu,0,0,1000\n",
        "Bytes,,,\n,cpu,gpu,mem\ngpu,,,1000\ncpu,,8,\nmem,4,2,\n",
        "\"cpu\",\"gpu\",\"mem\"\n\"mem\",4,2,0\n\"cpu\",0,8,0\n\"gpu\",0,0,1000\n",
        "src,n10,n8,n9\nn10,0,4,2\nn8,0,0,8\nn9,1000,0,0\n",
        "cpu,gpu,mem\n0,8,0\n0,0,1000\n4,2,0\n",
        "src,0,1,2,All\n0,0,8,0,8\n1,0,0,1000,1000\n2,4,2,0,6\nAll,4,10,1000,1014\n",
        ";a;b;c;Summe\na;0;8;0;8\nb;0;0;1000;1000\nc;4;2;0;6\nSumme;4;10;1000;1014\n",
        ",a,b,c\n合計,4,10,1000\na,0,8,0\nb,0,0,1000\nc,4,2,0\n",
        ",a,b,c,Razem\na,0,8,0,8\nb,0,0,1000,1000\nc,4,2,0,6\n",
        "a,0,8,0\nb,0,0,1000\nc,4,2,0\nTotaal,4,10,1000\n",
        ",a,b,total\na,0,8,0\nb,0,0,1000\ntotal,4,2,0\n",
    ] {
        assert_eq!(rows(text), EXCHANGE, "{text}");
    }
}

#[test]
fn a_pivot_table_leaves_out_terminals_that_do_not_send_or_receive() {
    let chain = [[0, 0, 1, 100], [0, 1, 2, 200], [0, 2, 3, 300]];
    for corner in ["src", ""] {
        assert_eq!(rows(format!("{corner},1,2,3\n0,100,0,0\n1,0,200,0\n2,0,0,300\n")), chain);
    }
    assert_eq!(rows("src,b,c,d\na,100,,\nb,,200,\nc,,,300\n"), chain);
    assert_eq!(rows(",2,5\n2,0,8\n5,9,0\n"), [[0, 2, 5, 8], [0, 5, 2, 9]]);
    assert_eq!(rows("src,7,9\n3,8,16\n"), [[0, 3, 7, 8], [0, 3, 9, 16]]);
    assert_eq!(rows("src,7\n3,8\n4,16\n"), [[0, 3, 7, 8], [0, 4, 7, 16]]);
}

#[test]
fn labels_count_from_1_only_if_the_last_is_no_terminal_otherwise() {
    assert_eq!(rows("src,1,2\n1,0,8\n2,0,0\n"), [[0, 1, 2, 8]]);
    assert_eq!(rows("src,1,64\n1,0,8\n64,0,0\n"), [[0, 0, 63, 8]]);
}

#[test]
fn a_terminal_whose_row_happens_to_be_a_sum_is_kept() {
    assert_eq!(rows(",a,b,hub\na,0,1,1\nb,1,0,1\nhub,1,1,0\n").len(), 6);
    assert_eq!(rows(",a,b,hub\na,0,1,0\nb,1,0,0\nhub,1,1,0\n").len(), 4);
    assert_eq!(rows(",0,1,2\n0,0,1,1\n1,1,0,1\n2,1,1,2\n").len(), 7);
    assert_eq!(rows(",a,b\na,5,5\nb,5,5\n").len(), 4);
}

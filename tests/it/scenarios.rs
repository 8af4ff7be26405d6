//! Small scenarios that several topics share.

pub const RIGHT: &str = "\
base  { out[0] := x;     out[1] := y; }
a     { out[0] := x + 1; out[1] := y; }
b     { out[0] := x;     out[1] := y * 2; }
merge { out[0] := x + 1; out[1] := y * 2; }
";

pub const TWICE: &str = "\
// expect: conflict lost-change
base  { out[0] := x; }
a     { x := x + 1; out[0] := x; }
b     { out[0] := x + 1; }
merge { x := x + 1; out[0] := x + 1; }
";

/// Right, but only a solver can tell.
pub const RESPELLED: &str = "\
base  { out[0] := x; }
a     { out[0] := x < y ? (x < z ? x : z) : (y < z ? y : z); }
b     { out[0] := x; }
merge { m := z; if (y <= m) { m := y; } if (x <= m) { m := x; } out[0] := m; }
";

/// Right only if the Collatz conjecture's usual cycle is the only one, which nothing will prove.
pub const OUT_OF_REACH: &str = "\
shared {
    assume n > 0;
    slow := n;
    fast := n;
    do {
        slow := slow % 2 == 0 ? slow / 2 : 3 * slow + 1;
        fast := fast % 2 == 0 ? fast / 2 : 3 * fast + 1;
        fast := fast % 2 == 0 ? fast / 2 : 3 * fast + 1;
    } while (slow != fast);
    <?>
}
base  { out[0] := 1; }
a     { out[0] := 1; }
b     { out[0] := 1; }
merge { out[0] := slow <= 4; }
";

//! Cycles in a graph of types.

/// For each node, a number that it shares with exactly the nodes that it is on a cycle with. This
/// is Kosaraju's algorithm, without recursion, since a chain of types may be thousands long.
pub(super) fn components(edges: &[Vec<usize>]) -> Vec<usize> {
    let mut reversed = vec![Vec::new(); edges.len()];
    let (mut is_seen, mut finished) = (vec![false; edges.len()], Vec::new());
    for start in 0..edges.len() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let mut path = vec![(start, edges[start].iter())];
        while let Some((node, targets)) = path.last_mut() {
            let node = *node;
            let Some(&target) = targets.next() else {
                finished.push(node);
                path.pop();
                continue;
            };
            reversed[target].push(node);
            if !std::mem::replace(&mut is_seen[target], true) {
                path.push((target, edges[target].iter()));
            }
        }
    }
    let mut components = vec![usize::MAX; edges.len()];
    for &start in finished.iter().rev() {
        let mut waiting = vec![start];
        while let Some(node) = waiting.pop() {
            if components[node] == usize::MAX {
                components[node] = start;
                waiting.extend(&reversed[node]);
            }
        }
    }
    components
}

#[test]
fn only_nodes_on_one_cycle_share_a_number() {
    let found = components(&[vec![1], vec![2, 3], vec![0], vec![4], vec![3], vec![0]]);
    assert!(found[0] == found[1] && found[1] == found[2] && found[3] == found[4]);
    assert!(found[0] != found[3] && found[5] != found[0] && found[5] != found[3]);
}

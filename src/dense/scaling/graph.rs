//! Shortest paths and strong components of a directed graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// For each node, the nodes that it leads to and the cost of each edge.
pub type Graph = Vec<Vec<(usize, i64)>>;

/// A node on a shortest path.
#[derive(Clone, Copy)]
pub struct Step {
    pub node: usize,
    pub distance: i64,
    pub previous: usize,
}

/// The nodes that `start` reaches, nearest first, up to the first goal (Dijkstra). No cost is negative.
pub fn shortest_paths<I: Iterator<Item = (usize, i64)>>(
    nodes: usize,
    start: usize,
    edges: impl Fn(usize) -> I,
    is_goal: impl Fn(usize) -> bool,
) -> Vec<Step> {
    let (mut best, mut reached) = (vec![i64::MAX; nodes], Vec::new());
    // A goal wins a tie, which ends the search at once on a matrix of equal entries.
    let mut queue = BinaryHeap::from([Reverse((0, true, start, start))]);
    best[start] = 0;
    while let Some(Reverse((distance, goes_on, node, previous))) = queue.pop() {
        if distance > best[node] {
            continue;
        }
        reached.push(Step { node, distance, previous });
        if !goes_on {
            break;
        }
        for (next, cost) in edges(node) {
            if distance + cost < best[next] {
                best[next] = distance + cost;
                queue.push(Reverse((best[next], !is_goal(next), next, node)));
            }
        }
    }
    reached
}

/// The graph with every edge turned round.
pub fn reversed(graph: &Graph) -> Graph {
    let mut reversed = vec![Vec::new(); graph.len()];
    for (node, edges) in graph.iter().enumerate() {
        edges.iter().for_each(|&(next, cost)| reversed[next].push((node, cost)));
    }
    reversed
}

/// The strong components, in an order in which no edge leads to an earlier one (Kosaraju and Sharir).
pub fn strong_components(graph: &Graph, reversed: &Graph) -> Vec<Vec<usize>> {
    let mut seen = vec![false; graph.len()];
    let finished =
        Vec::from_iter((0..graph.len()).flat_map(|node| postorder(graph, node, &mut seen)));
    seen.fill(false);
    let components = finished.into_iter().rev().map(|node| postorder(reversed, node, &mut seen));
    components.filter(|component| !component.is_empty()).collect()
}

/// The nodes not yet seen that `start` reaches, in the order in which a depth-first search leaves them.
fn postorder(graph: &Graph, start: usize, seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut path) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[start], true) {
        path.push((start, graph[start].iter()));
    }
    while let Some((node, edges)) = path.last_mut() {
        if let Some(&(next, _)) = edges.find(|(next, _)| !seen[*next]) {
            seen[next] = true;
            path.push((next, graph[next].iter()));
        } else {
            order.push(*node);
            path.pop();
        }
    }
    order
}

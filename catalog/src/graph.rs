//! Many programs as one expression graph, in which whatever they share is computed once.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::program::{Load, Node, Program};

/// A node's place in its graph. Each node comes after those that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(usize);

/// `Leaf` names a value that comes from outside, such as a count.
#[derive(Clone, Debug)]
pub struct Graph<Leaf> {
    nodes: Vec<Node<Leaf, NodeId>>,
}

impl<Leaf> Default for Graph<Leaf> {
    fn default() -> Self {
        Self { nodes: Vec::new() }
    }
}

/// The latest value of each node of a graph. `None` if it rests on a leaf that has none.
#[derive(Clone, Debug, Default)]
pub struct Values(Vec<Option<f64>>);

impl Values {
    #[inline]
    pub fn get(&self, node: NodeId) -> Option<f64> {
        self.0[node.0]
    }
}

impl<Leaf: Copy> Graph<Leaf> {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The nodes that these rest on, in an order in which they can be evaluated.
    pub fn needed_for(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let mut is_needed = vec![false; self.nodes.len()];
        let mut pending: Vec<_> = roots.into_iter().collect();
        let mut needed = Vec::new();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_needed[id.0], true) {
                needed.push(id);
                pending.extend(self.nodes[id.0].operands());
            }
        }
        needed.sort_unstable();
        needed
    }

    /// Evaluates the nodes that [`needed_for`](Self::needed_for) gave.
    #[inline]
    pub fn evaluate(
        &self,
        needed: &[NodeId],
        values: &mut Values,
        mut load: impl FnMut(Leaf) -> Option<f64>,
    ) {
        values.0.resize(self.nodes.len(), None);
        for id in needed {
            values.0[id.0] = self.nodes[id.0].value(&mut load, |operand| values.get(operand));
        }
    }
}

/// A node in a form that can be hashed, which a float cannot.
#[derive(PartialEq, Eq, Hash)]
enum Key<Leaf> {
    Number(u64),
    Load(Leaf),
    Apply(crate::formula::Operator, [NodeId; 2]),
    Select([NodeId; 3]),
}

/// A term's address, and what its loads stand for.
type TermUse<Leaf> = (*const Program, Vec<Leaf>);

/// Adds programs to a graph.
pub struct GraphBuilder<Leaf> {
    graph: Graph<Leaf>,
    known: HashMap<Key<Leaf>, NodeId>,
    /// Each term that has been added. Holding it keeps its address its own.
    terms: HashMap<TermUse<Leaf>, (NodeId, Arc<Program>)>,
}

impl<Leaf> Default for GraphBuilder<Leaf> {
    fn default() -> Self {
        Self {
            graph: Graph::default(),
            known: HashMap::new(),
            terms: HashMap::new(),
        }
    }
}

impl<Leaf: Copy + Eq + Hash> GraphBuilder<Leaf> {
    /// Gives the node that has the program's value. `leaf` says what each of its loads stands for.
    pub fn add(&mut self, program: &Program, leaf: &dyn Fn(Load) -> Leaf) -> NodeId {
        let root = program.walk(
            self,
            &mut Vec::new(),
            |builder, node| builder.intern(node.with_leaf(leaf)),
            |builder, term| builder.add_term(&term.program, &|load| leaf(term.in_user(load))),
        );
        root.unwrap_or_else(|| self.intern(Node::Number(f64::NAN)))
    }

    fn add_term(&mut self, term: &Arc<Program>, leaf: &dyn Fn(Load) -> Leaf) -> NodeId {
        // Its counts come first and in order, so a load finds its leaf here without asking each user.
        let counts = (0..term.inputs.len()).map(Load::Count);
        let times = (0..term.inputs.len()).map(Load::Time);
        let mut leaves: Vec<_> = counts.chain(times).map(leaf).collect();
        if term.uses_seconds() {
            leaves.push(leaf(Load::Seconds));
        }
        let key = (Arc::as_ptr(term), leaves);
        if let Some((id, _)) = self.terms.get(&key) {
            return *id;
        }
        let id = self.add(term, &|load| match load {
            Load::Count(input) => key.1[input],
            Load::Time(input) => key.1[term.inputs.len() + input],
            Load::Seconds => key.1[2 * term.inputs.len()],
        });
        self.terms.insert(key, (id, term.clone()));
        id
    }

    fn intern(&mut self, node: Node<Leaf, NodeId>) -> NodeId {
        let key = match node {
            Node::Number(number) => Key::Number(number.to_bits()),
            Node::Load(leaf) => Key::Load(leaf),
            Node::Apply(operator, operands) => Key::Apply(operator, operands),
            Node::Select(operands) => Key::Select(operands),
        };
        *self.known.entry(key).or_insert_with(|| {
            self.graph.nodes.push(node);
            NodeId(self.graph.nodes.len() - 1)
        })
    }

    /// The graph so far.
    pub fn graph(&self) -> &Graph<Leaf> {
        &self.graph
    }

    pub fn finish(self) -> Graph<Leaf> {
        self.graph
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Meaning;

    #[test]
    fn what_programs_share_is_one_node() {
        let meaning = |name: &str| match name {
            "both" => Meaning::Formula("a + b"),
            _ => Meaning::Input,
        };
        let mut builder = GraphBuilder::default();
        let roots = ["both * both", "(a + b) / seconds"]
            .map(|text| builder.add(&Program::compile(text, &meaning).unwrap(), &|load| load));
        let graph = builder.finish();
        // a, b, their sum, its square, seconds and the quotient.
        assert_eq!(graph.node_count(), 6);
        let mut values = Values::default();
        graph.evaluate(&graph.needed_for(roots), &mut values, |load| match load {
            Load::Count(input) => Some([3.0, 4.0][input]),
            _ => None,
        });
        assert_eq!(roots.map(|root| values.get(root)), [Some(49.0), None]);
    }
}

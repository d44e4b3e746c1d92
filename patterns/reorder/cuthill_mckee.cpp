// The only file that reads Boost.Graph, which is slow to compile.
#include <boost/graph/cuthill_mckee_ordering.hpp>
#include <boost/graph/two_bit_color_map.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <numeric>

#include "patterns/reorder/numbering.hpp"

namespace spatter {
namespace {

using Vertex = std::uint32_t;

// Each value and each row is a vertex, and an edge joins a row to each of its values. To join the
// values to one another would take the square of a row's length. The values come first.
struct Graph {
  struct Edge {
    Vertex from = 0;
    Vertex to = 0;
    bool operator==(const Edge&) const = default;
  };
  struct EdgeFrom {
    Vertex from;
    Edge operator()(Vertex to) const { return {from, to}; }
  };

  // What Boost.Graph asks of a graph.
  using vertex_descriptor = Vertex;
  using edge_descriptor = Edge;
  using vertex_iterator = boost::counting_iterator<Vertex>;
  using out_edge_iterator = boost::transform_iterator<EdgeFrom, const Vertex*>;
  using vertices_size_type = Vertex;
  using degree_size_type = Vertex;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::allow_parallel_edge_tag;
  struct traversal_category : boost::incidence_graph_tag, boost::vertex_list_graph_tag {};

  std::vector<Vertex> starts;  // in `neighbours`, of each vertex and of their end
  std::vector<Vertex> neighbours;
};

Vertex num_vertices(const Graph& graph) { return graph.starts.size() - 1; }
auto vertices(const Graph& graph) {
  return std::pair(Graph::vertex_iterator(0), Graph::vertex_iterator(num_vertices(graph)));
}
Vertex out_degree(Vertex v, const Graph& graph) { return graph.starts[v + 1] - graph.starts[v]; }
auto out_edges(Vertex v, const Graph& graph) {
  const Vertex* const all = graph.neighbours.data();
  return std::pair(Graph::out_edge_iterator(all + graph.starts[v], {v}),
                   Graph::out_edge_iterator(all + graph.starts[v + 1], {v}));
}
[[maybe_unused]] Vertex source(Graph::Edge edge, const Graph& /*graph*/) { return edge.from; }
Vertex target(Graph::Edge edge, const Graph& /*graph*/) { return edge.to; }

Graph graph_of(const Numbering& list, const Rows& rows) {
  const Vertex values = list.values.size();
  const Vertex accesses = list.numbers.size();
  Graph graph{std::vector<Vertex>(values + rows.count() + 1),
              std::vector<Vertex>(2 * std::size_t{accesses})};
  for (const Vertex value : list.numbers) ++graph.starts[value];
  std::partial_sum(graph.starts.begin(), graph.starts.begin() + values, graph.starts.begin());
  for (Index row = rows.count() - 1; row >= 0; --row) {
    for (Index at = rows.begin(row); at < rows.begin(row + 1); ++at)
      graph.neighbours[--graph.starts[list.numbers[at]]] = values + row;
  }
  for (Index row = 0; row <= rows.count(); ++row)
    graph.starts[values + row] = accesses + rows.begin(row);
  std::ranges::copy(list.numbers, graph.neighbours.begin() + accesses);
  return graph;
}

// The search's queue. It also asks the cache for the vertices that will soon be at its head.
class Queue {
 public:
  explicit Queue(const Graph& graph) : graph_(graph) { order.reserve(num_vertices(graph)); }

  void push(Vertex v) {
    __builtin_prefetch(&graph_.starts[v]);
    order.push_back(v);
  }
  void pop() {
    if (++head_ + kAhead < order.size())
      __builtin_prefetch(&graph_.neighbours[graph_.starts[order[head_ + kAhead]]]);
  }
  Vertex top() const { return order[head_]; }
  bool empty() const { return head_ == order.size(); }

  std::vector<Vertex> order;

 private:
  static constexpr std::size_t kAhead = 16;
  const Graph& graph_;
  std::size_t head_ = 0;
};

using Colours = boost::two_bit_color_map<>;

// For each connected part, the vertex that a search reaches last: one at its rim. Boost's own
// choice goes through the whole graph for each part.
std::deque<Vertex> rim_vertices(const Graph& graph) {
  const Colours colours(num_vertices(graph));
  Queue queue(graph);
  std::deque<Vertex> rims;
  for (Vertex v = 0; v < num_vertices(graph); ++v) {
    if (get(colours, v) != boost::two_bit_white) continue;
    boost::breadth_first_visit(graph, v, queue, boost::default_bfs_visitor(), colours);
    rims.push_back(queue.order.back());
  }
  return rims;
}

}  // namespace

Numbering number_by_cuthill_mckee(std::span<const Index> list, const Rows& rows) {
  Numbering numbering = number_by_first_use(list);
  std::vector<Vertex> order;
  {
    const Graph graph = graph_of(numbering, rows);
    order.resize(num_vertices(graph));
    boost::cuthill_mckee_ordering(graph, rim_vertices(graph), order.rbegin(), Colours(order.size()),
                                  boost::make_out_degree_map(graph));
  }
  std::erase_if(order, [&](Vertex v) { return v >= numbering.values.size(); });
  std::vector<Vertex> places(order.size());
  std::vector<Index> values(order.size());
  for (Vertex place = 0; place < order.size(); ++place) {
    places[order[place]] = place;
    values[place] = numbering.values[order[place]];
  }
  for (Vertex& number : numbering.numbers) number = places[number];
  numbering.values = std::move(values);
  return numbering;
}

}  // namespace spatter

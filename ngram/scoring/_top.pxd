"""Keep the k best of a stream of items, in a heap that has the worst of them in front.

Items are compared with `<`, and the lesser one is the better. A struct gets its order from a
function whose C name is "operator<", which the compiler can inline.
"""

from libcpp.vector cimport vector

cdef extern from * nogil:
    """
    #include <algorithm>
    #include <vector>

    template <class Item>
    static inline void keep_best(std::vector<Item> *best, size_t k, const Item &item) {
        if (best->size() == k) {
            if (!(item < best->front())) return;
            std::pop_heap(best->begin(), best->end());
            best->pop_back();
        }
        best->push_back(item);
        std::push_heap(best->begin(), best->end());
    }

    template <class Item>
    static inline void sort_best(std::vector<Item> *best) {
        std::sort_heap(best->begin(), best->end());
    }
    """
    # Add the item to the heap if it is among the k best so far. k must be above 0.
    void keep_best[Item](vector[Item] *best, size_t k, Item item) except +
    # Turn the heap into a list that starts with the best item.
    void sort_best[Item](vector[Item] *best)

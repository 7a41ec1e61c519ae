package stats

import "slices"

// ComputeMedian returns the median of a metric over items, which must not be empty.
func ComputeMedian[Item any, Metric ~float64 | ~int64](items []Item, readMetric func(Item) Metric) Metric {
	values := make([]Metric, len(items))
	for index, item := range items {
		values[index] = readMetric(item)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

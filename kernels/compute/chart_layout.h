// What the host and the chart kernels must agree on. In the portable dialect.
#ifndef HATVIZ_COMPUTE_CHART_LAYOUT_H
#define HATVIZ_COMPUTE_CHART_LAYOUT_H

#define CHART_SIGNED 0U    // a heat map: blue below the middle of the range, amber above
#define CHART_HEAT 1U      // a heat map: from black through red to white
#define CHART_SIGNAL 2U    // a line: the real parts of complex values
#define CHART_SPECTRUM 3U  // a filled line: their sizes, in decibels

/// An array, and the rectangle of the picture that shows it.
struct ChartPanel {
  unsigned kind;
  unsigned rows;
  unsigned columns;
  unsigned first;  // the element in the top left corner
  unsigned count;  // the last row may be short
  float low;
  float high;
  unsigned grid_rows;  // a line every so many; 0 for none
  unsigned grid_columns;
  unsigned left;
  unsigned top;
  unsigned width;
  unsigned height;
};

#endif

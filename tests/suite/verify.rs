//! `tfuplift verify`, and the place of each state.

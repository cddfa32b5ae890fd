//! Variables, variable files and credentials, given without quitting.

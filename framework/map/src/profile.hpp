#pragma once

#include <algorithm>
#include <vector>

namespace roadtest {

/// Exporters round s, so a record that should start with its section may be off by this much.
inline constexpr double record_rounding = 1e-6;

/// The last record that starts at or before `s`, or else the first. `records` must be sorted and not empty.
template <class Record>
const Record& record_at(const std::vector<Record>& records, double s) {
  return *(std::upper_bound(records.begin() + 1, records.end(), s,
                            [](double value, const Record& record) { return value < record.s; }) -
           1);
}

/// A stable sort: of two records with the same s, the later one in the file takes effect.
template <class Record>
void sort_by_s(std::vector<Record>& records) {
  if (!std::ranges::is_sorted(records, {}, &Record::s)) std::ranges::stable_sort(records, {}, &Record::s);
}

/// A cubic polynomial in the distance from `s`.
struct Cubic {
  double s = 0;
  double a = 0;
  double b = 0;
  double c = 0;
  double d = 0;

  double value(double at) const {
    const double x = at - s;
    return a + x * (b + x * (c + x * d));
  }
  double slope(double at) const {
    const double x = at - s;
    return b + x * (2 * c + x * 3 * d);
  }
  double second_derivative(double at) const { return 2 * c + 6 * d * (at - s); }
  /// The same polynomial, expanded about `start`.
  Cubic from(double start) const {
    return {start, value(start), slope(start), second_derivative(start) / 2, d};
  }
};

/// A piecewise cubic function of s, such as an elevation or a width. It has at least one piece.
using Profile = std::vector<Cubic>;

/// `base + factor * term`, keeping only the pieces in effect from `s_min` up to `s_max`.
Profile add_profiles(const Profile& base, double factor, const Profile& term, double s_min, double s_max);

/// The profile's minimum between `s_min` and `s_max`.
double minimum(const Profile& profile, double s_min, double s_max);

/// Appends the s of each record that starts strictly between `s_min` and `s_max`.
template <class Record>
void append_starts(const std::vector<Record>& records, double s_min, double s_max,
                   std::vector<double>& starts) {
  auto record = std::ranges::upper_bound(records, s_min, {}, &Record::s);
  for (; record != records.end() && record->s < s_max; ++record) starts.push_back(record->s);
}

}  // namespace roadtest

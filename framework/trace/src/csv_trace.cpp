// Reads and writes CSV logs, which have a row for each vehicle and walker at each tick.

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "csv_rows.hpp"
#include "formats.hpp"
#include "motion.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/geometry/units.hpp"

namespace roadtest {
namespace {

/// The most rows in a log that is not in time order, since such a log is sorted in memory.
constexpr std::size_t max_unsorted_rows = 5'000'000;

class CsvWriter final : public TraceWriter {
 public:
  CsvWriter(std::ostream& out, const TraceHeader& header) : out_(out), controls_(header.channels.controls) {
    out_ << csv::header_row << '\n';
  }
  CsvWriter(std::unique_ptr<OutputFile> file, const TraceHeader& header) : CsvWriter(file->stream(), header) {
    file_ = std::move(file);
  }

  void write(const Frame& frame) override {
    for (std::size_t i = 0; i < frame.actor_info.size(); ++i) {
      const ActorInfo& info = frame.actor_info[i];
      if (i == labels_.size())
        labels_.push_back(csv::text_cell(info.name) + ',' + csv::text_cell(info.blueprint) + ',');
      if (frame.actors[i].present && info.kind != ActorKind::prop) {
        add_row(frame.time, labels_[i], info, frame.actors[i]);
      }
    }
    out_ << rows_;
    rows_.clear();
  }

  void finish() override {
    if (file_) file_->commit();
  }

 private:
  void add_row(double time, const std::string& label, const ActorInfo& info, const ActorState& state) {
    const Vec3& at = state.pose.position;
    add_cells({time});
    rows_ += label;
    add_cells({at.x, at.y, at.z, to_degrees(state.pose.yaw), state.speed()});
    add_cells({state.control.throttle, state.control.brake, state.control.steer},
              controls_ && info.kind == ActorKind::vehicle);
    add_cells({2 * info.half_size.x, 2 * info.half_size.y}, info.half_size != Vec3{});
    rows_.back() = '\n';
  }

  /// Appends numbers to six decimals without trailing zeros, or empty cells if not `known`.
  void add_cells(std::initializer_list<double> numbers, bool known = true) {
    for (const double number : numbers) {
      if (known) {
        fmt::format_to(std::back_inserter(rows_), "{:.6f}", std::abs(number) <= 5e-7 ? 0 : number);
        rows_.erase(rows_.find_last_not_of('0') + 1);
        if (rows_.back() == '.') rows_.pop_back();
      }
      rows_ += ',';
    }
  }

  std::unique_ptr<OutputFile> file_;
  std::ostream& out_;
  bool controls_;
  std::vector<std::string> labels_;  ///< By ActorId: the actor's name and type, as escaped cells.
  std::string rows_;
};

class CsvReader final : public TraceReader {
 public:
  explicit CsvReader(csv::TextFile file) : rows_(std::move(file)) {
    if (!scan()) sort_rows();
    check_ticks();
    warn_of_empty_cells();
    rewind();
    ids_.resize(rows_.actors().size());
    pending_ = next_row();
  }

  const TraceHeader& header() const override { return header_; }
  std::span<const Diagnostic> warnings() const override { return warnings_; }
  void use_map(const Map& /*map*/) override {}

  const Frame* next() override {
    return motion_.next([this](RawFrame& raw) { return read(raw); });
  }

 private:
  /// What the first pass over the file learns about one actor's rows.
  struct ActorStats {
    std::int64_t last_tick = -1;
    int last_line = 0;
    std::size_t rows = 0;
    std::size_t gaps = 0;
    int after_first_gap = 0;  ///< The line of the actor's first row after a missing tick.
    int without_control = 0;  ///< The first line without controls, or 0. Likewise for z and yaw.
    int without_z = 0;
    int without_yaw = 0;
    Vec2 start;
    bool moves = false;
  };

  SourcePosition at_line(int line) const { return {.file = rows_.name(), .line = line}; }

  std::optional<csv::Row> next_row() {
    if (sorted_.empty()) return rows_.next();
    return next_sorted_ < sorted_.size() ? std::optional(sorted_[next_sorted_++]) : std::nullopt;
  }

  void rewind() {
    rows_.rewind();
    next_sorted_ = 0;
  }

  /// The first pass: gathers each actor's statistics. Returns false as soon as a row goes back in time.
  bool scan() {
    rewind();
    stats_.clear();
    std::int64_t tick = -1;
    double time = -infinity;
    while (const std::optional<csv::Row> row = next_row()) {
      if (row->time < time) return false;
      if (std::exchange(time, row->time) < row->time) ++tick;
      stats_.resize(rows_.actors().size());
      count_row(*row, tick);
    }
    if (tick < 0) throw InputError({.file = rows_.name()}, "this log has a header, but no rows");
    return true;
  }

  void count_row(const csv::Row& row, std::int64_t tick) {
    ActorStats& actor = stats_[row.actor];
    if (actor.last_tick == tick) {
      throw InputError(at_line(row.line),
                       fmt::format("\"{}\" already has a row for {} s, on line {}",
                                   rows_.actors()[row.actor].name, row.time, actor.last_line));
    }
    if (actor.rows++ > 0 && actor.last_tick + 1 < tick && actor.gaps++ == 0) actor.after_first_gap = row.line;
    actor.last_tick = tick;
    actor.last_line = row.line;
    if (actor.rows == 1) actor.start = row.position.xy();
    actor.moves = actor.moves || actor.start != row.position.xy();
    if (!row.control && actor.without_control == 0) actor.without_control = row.line;
    if (!row.has_z && actor.without_z == 0) actor.without_z = row.line;
    if (!row.yaw && actor.without_yaw == 0) actor.without_yaw = row.line;
    some_control_ = some_control_ || row.control;
    some_height_ = some_height_ || row.position.z != 0;
  }

  void sort_rows() {
    rewind();
    while (const std::optional<csv::Row> row = rows_.next()) {
      if (sorted_.size() == max_unsorted_rows) {
        throw InputError(at_line(row->line), "a log of over 5 million rows must be in order of time");
      }
      sorted_.push_back(*row);
    }
    std::ranges::sort(sorted_, {}, [](const csv::Row& row) { return std::pair(row.time, row.line); });
    scan();
  }

  /// Sets the header's channels, and reports actors with missing rows. An actor is absent at a tick without a
  /// row, so actors logged at different times could never collide.
  void check_ticks() {
    header_.channels = {.lights = false, .bodies = true, .controls = true, .plans = false};
    for (std::size_t i = 0; i < stats_.size(); ++i) {
      const ActorInfo& info = rows_.actors()[i];
      const ActorStats& actor = stats_[i];
      header_.channels.bodies &= info.half_size != Vec3{};
      header_.channels.controls &= actor.without_control == 0 || info.kind != ActorKind::vehicle;
      if (actor.gaps == 0) continue;
      const std::string gap = fmt::format("\"{}\" has no row at the time before this one", info.name);
      if (actor.gaps > 1 && 2 * actor.gaps > actor.rows) {
        throw InputError(at_line(actor.after_first_gap),
                         gap + ", nor at most others; give all actors the same times");
      }
      if (warnings_.empty())
        warnings_.push_back({at_line(actor.after_first_gap), gap + ", and is absent then"});
    }
  }

  /// Warns, once for each kind, of empty cells that cannot be estimated and so could change a verdict.
  void warn_of_empty_cells() {
    const auto warn = [&](int ActorStats::* line, std::string_view message, const auto& matters) {
      for (std::size_t i = 0; i < stats_.size(); ++i) {
        if (stats_[i].*line == 0 || !matters(stats_[i], rows_.actors()[i].kind == ActorKind::vehicle))
          continue;
        warnings_.push_back(
            {at_line(stats_[i].*line), fmt::format("\"{}\" {}", rows_.actors()[i].name, message)});
        return;
      }
    };
    warn(&ActorStats::without_z, "has no z, and is taken to be at 0",
         [&](auto&&...) { return some_height_; });
    warn(&ActorStats::without_yaw, "has no yaw and never moves, so it is taken to face along x",
         [](const ActorStats& actor, bool is_vehicle) { return is_vehicle && !actor.moves; });
    warn(&ActorStats::without_control, "lacks throttle, brake or steer, so no controls are read",
         [&](const ActorStats& /*actor*/, bool is_vehicle) { return is_vehicle && some_control_; });
  }

  bool read(RawFrame& raw) {
    if (!pending_) return false;
    Frame& frame = raw.frame;
    raw.step = raw.vehicle_step = pending_->time - frame.time;
    frame.tick = ticks_++;
    frame.time = pending_->time;
    for (ActorState& state : frame.actors) state.present = false;
    for (; pending_ && pending_->time == frame.time; pending_ = next_row()) add_row(raw, *pending_);
    return true;
  }

  void add_row(RawFrame& raw, const csv::Row& row) {
    if (row.actor >= ids_.size()) throw InputError(at_line(row.line), "the file changed while it was read");
    std::optional<ActorId>& id = ids_[row.actor];
    if (!id) {
      id = id_at<ActorId>(raw.frame.actor_info.size());
      raw.frame.actor_info.push_back(rows_.actors()[row.actor]);
      raw.frame.actors.emplace_back();
      raw.known.emplace_back();
    }
    raw.frame.actors[index_of(*id)] = {.pose = {.position = row.position, .yaw = row.yaw.value_or(0)},
                                       .control = row.control.value_or(Control{}),
                                       .present = true};
    raw.known[index_of(*id)] = {.yaw = row.yaw.has_value(), .speed = row.speed};
  }

  csv::Rows rows_;
  std::vector<csv::Row> sorted_;  ///< All rows, sorted by time. Empty for a log that is already in order.
  std::size_t next_sorted_ = 0;
  std::vector<ActorStats> stats_;
  bool some_control_ = false;
  bool some_height_ = false;
  TraceHeader header_;
  std::vector<Diagnostic> warnings_;

  std::vector<std::optional<ActorId>> ids_;
  std::optional<csv::Row> pending_;
  std::int64_t ticks_ = 0;
  MotionEstimator motion_;
};

/// Throws InputError for a file that is empty or binary.
void require_text(csv::TextFile& file) {
  constexpr std::size_t sample_size = 256;
  const std::string_view start = file.peek(sample_size);
  const auto refuse = [&](std::string message) {
    throw InputError({.file = file.name()}, std::move(message));
  };
  if (start.empty()) refuse("this file is empty");
  if (start.find('\0') != std::string_view::npos) {
    refuse(
        "byte 0 starts neither one of roadtest's traces nor a CARLA recording, and this is not CSV in UTF-8");
  }
}

}  // namespace

std::unique_ptr<TraceReader> read_csv_trace(ByteFile file) {
  csv::TextFile text(std::move(file));
  require_text(text);
  return std::make_unique<CsvReader>(std::move(text));
}

std::unique_ptr<TraceWriter> write_csv_trace(const std::filesystem::path& file, const TraceHeader& header) {
  return std::make_unique<CsvWriter>(std::make_unique<OutputFile>(file), header);
}

std::unique_ptr<TraceWriter> create_csv_trace(std::ostream& out, const TraceHeader& header) {
  return std::make_unique<CsvWriter>(out, header);
}

}  // namespace roadtest

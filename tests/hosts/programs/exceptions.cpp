// A calculator that reports its faults by exceptions, through destructors, virtual calls and a second thread.
#include <cstdio>
#include <exception>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

namespace {

/// Each thread has its own, and prints it when it ends.
struct journal {
  unsigned hash = 1;
  void note(int event) { hash = hash * 31 + event; }
  ~journal() { std::printf("journal %u\n", hash); }
};

thread_local journal events;

/// Notes whether its scope was left by an exception.
class scope {
 public:
  explicit scope(int number) : number_(number), pending_(std::uncaught_exceptions()) {}
  scope(const scope&) = delete;
  scope& operator=(const scope&) = delete;
  ~scope() { events.note(std::uncaught_exceptions() > pending_ ? -number_ : number_); }

 private:
  int number_;
  int pending_;
};

struct place {
  int column;
};

struct syntax_error : std::runtime_error, place {
  explicit syntax_error(int at) : runtime_error("syntax"), place{at} {}
};

struct node {
  virtual ~node() { events.note(2); }
  [[nodiscard]] virtual long value(const std::vector<long>& variables) const = 0;
};

using tree = std::unique_ptr<node>;

struct number final : node {
  long held;
  explicit number(long held) : held(held) {}
  [[nodiscard]] long value(const std::vector<long>& /*variables*/) const override { return held; }
};

struct variable final : node {
  unsigned index;
  explicit variable(unsigned index) : index(index) {}
  [[nodiscard]] long value(const std::vector<long>& variables) const override { return variables.at(index); }
};

struct operation final : node {
  char sign;
  tree left;
  tree right;
  operation(char sign, tree left, tree right) : sign(sign), left(std::move(left)), right(std::move(right)) {}

  [[nodiscard]] long value(const std::vector<long>& variables) const override {
    const scope inside{sign};
    const long a = left->value(variables);
    const long b = right->value(variables);
    long product = 0;
    if (sign == '+') return a + b;
    if (sign == '*' && __builtin_mul_overflow(a, b, &product)) throw a;
    if (sign == '*') return product;
    if (b == 0) throw std::domain_error("division by zero");
    return a / b;
  }
};

/// Reads prefix notation, such as `+1*a2`.
tree parse(const char* text, int& at) {
  const scope inside{at + 1};
  const char letter = text[at++];
  if (letter >= '0' && letter <= '9') return std::make_unique<number>(letter - '0');
  if (letter >= 'a' && letter <= 'z') return std::make_unique<variable>(letter - 'a');
  if (letter != '+' && letter != '*' && letter != '/') throw syntax_error{at};
  tree left = parse(text, at);
  return std::make_unique<operation>(letter, std::move(left), parse(text, at));
}

long evaluate(const char* text) {
  // An initialiser that throws runs again the next time.
  static int attempts = 0;
  static const std::vector<long> variables = [] {
    if (++attempts < 2) throw 'i';
    return std::vector<long>{7, 0, 1L << 40};
  }();
  int at = 0;
  try {
    return parse(text, at)->value(variables);
  } catch (const std::out_of_range&) {
    throw syntax_error{-at};
  } catch (long& large) {
    large /= 1024;
    throw;
  }
}

void report(const char* text) noexcept {
  try {
    const scope inside{100};
    std::printf("%s = %ld\n", text, evaluate(text));
  } catch (const place& where) {
    std::printf("%s: column %d\n", text, where.column);
  } catch (const std::exception& fault) {
    std::printf("%s: %s\n", text, fault.what());
  } catch (long large) {
    std::printf("%s: overflow after %ld\n", text, large);
  } catch (...) {
    std::printf("%s: not ready\n", text);
  }
}

}  // namespace

int main() {
  for (const char* text : {"1", "+1*a2", "/+a2b", "+1*2?", "*cc", "+az", "/*c4+a1"}) report(text);

  std::exception_ptr carried;
  std::thread{[&] {
    try {
      evaluate("+*23/1b");
    } catch (...) {
      carried = std::current_exception();
    }
  }}.join();
  try {
    std::rethrow_exception(carried);
  } catch (const std::logic_error& fault) {
    std::printf("from the other thread: %s\n", fault.what());
  }
}

#include "LanguageServer.h"

int main(int argc, char **argv) {
  return kybos::detail::runLanguageServer(argc, argv);
}

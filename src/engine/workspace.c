#include "engine/workspace.h"

sw_workspace sw_kernel_workspace(void) {
  static _Alignas(SW_WORKSPACE_ALIGNMENT) char bytes[SW_WORKSPACE_BYTES];
  return (sw_workspace){bytes, bytes + sizeof bytes};
}

sw_workspace sw_engine_workspace(void) {
  static _Alignas(SW_WORKSPACE_ALIGNMENT) char bytes[SW_WORKSPACE_BYTES];
  return (sw_workspace){bytes, bytes + sizeof bytes};
}

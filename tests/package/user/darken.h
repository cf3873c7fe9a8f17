FN void darken(INOUT(lx_surface) surface) { DEREF(surface).base_color *= 0.5f; }

// Emits more toward the right of its UVs.
FN void ember(INOUT(lx_surface) surface) {
    DEREF(surface).emission_nits += xyz(DEREF(surface).values) * DEREF(surface).uv[0];
}

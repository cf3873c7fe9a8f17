#version 330

// raylib sets these by their names.
in vec3 vertexPosition;
in vec3 vertexNormal;
in vec4 vertexTangent;
in vec4 vertexColor;
in vec2 vertexTexCoord;
in vec2 vertexTexCoord2;
uniform mat4 mvp, matModel, matNormal;

out vec3 position, vertex_normal;
out vec4 vertex_tangent, vertex_color;
out vec2 texture_uv;
centroid out vec2 page_uv;

void main() {
    position = (matModel * vec4(vertexPosition, 1.0)).xyz;
    vertex_normal = mat3(matNormal) * vertexNormal;
    vertex_tangent = vec4(mat3(matModel) * vertexTangent.xyz, vertexTangent.w);
    vertex_color = vertexColor;
    texture_uv = vertexTexCoord;
    page_uv = vertexTexCoord2;
    gl_Position = mvp * vec4(vertexPosition, 1.0);
}
